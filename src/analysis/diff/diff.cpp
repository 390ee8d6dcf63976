#include "analysis/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "analysis/diff/heaps.h"
#include "analysis/diff/matching.h"
#include "analysis/diff/side.h"
#include "analysis/merge/profile_sum.h"
#include "analysis/merge/thread_sum.h"
#include "support/error.h"

namespace stint {
namespace {

// Among thousands of small functions, some always pass a test by chance.
constexpr double kSmallestChangeOfRun = 0.01;
constexpr double kSameConcurrency = 1.25;

bool has_paths(const Profile& profile) {
  return std::ranges::any_of(profile.threads, [](const Thread& of) { return !of.nodes.empty(); });
}

bool has_counts(const Profile& profile) {
  return std::ranges::any_of(profile.functions, &Function::counted);
}

bool has_elapsed_time(const Profile& profile) {
  return profile.calibration && profile.clock == Clock::wall && !profile.spread;
}

bool is_sampled(const Profile& profile) {
  return std::ranges::any_of(profile.threads,
                             [](const Thread& of) { return of.sample_period > 0; });
}

// A recording without samples leaves the time of library code in its callers.
Profile without_sampled_frames(Profile profile) {
  for (Thread& thread : profile.threads) {
    thread = fold_into_callers(
        thread, [&](NodeId id) { return !profile.functions[thread.nodes[id].function].counted; });
  }
  return profile;
}

// A program that keeps more threads busy than there are processors preempts itself. That must not
// be left out unless both sides did it alike.
bool is_preempted_alike(const DiffSide& before, const DiffSide& after) {
  constexpr double kFewestProcessors = 2;
  const auto [fewer, more] = std::minmax({before.concurrency(), after.concurrency()});
  return more < fewer * kSameConcurrency ||
         (more <= kFewestProcessors && before.threads() == after.threads());
}

// Takes the machine's speed and load out of both sides, and leaves the paths in `diff`.
void steady_sides(DiffSide& before, DiffSide& after, bool recorded, Diff& diff) {
  JointPaths joint;
  const std::vector<RunPace> old_paces = before.add_paths(joint, &PathChange::self_before, after);
  const std::vector<RunPace> new_paces = after.add_paths(joint, &PathChange::self_after, before);
  if (recorded) {
    const Drift drift = estimate_drift(old_paces, new_paces, joint.paths.size());
    diff.drift = drift.factor;
    const bool without_preemption = is_preempted_alike(before, after);
    before.steady(drift.before, without_preemption, joint, &PathChange::self_before);
    after.steady(drift.after, without_preemption, joint, &PathChange::self_after);
  }
  diff.paths = std::move(joint.paths);
}

FunctionChange compare_function(const DiffSide::FunctionReadings& before,
                                const DiffSide::FunctionReadings& after, const Diff& diff,
                                double smallest_change) {
  FunctionChange change;
  change.function = *(after.function != nullptr ? after.function : before.function);
  change.self = compare_readings(before.self, after.self, Confidence::strict);
  change.total = compare_readings(before.total, after.total, Confidence::strict);
  change.self.known = change.total.known = !before.partial && !after.partial;
  change.calls = compare_readings(before.calls, after.calls, Confidence::strict);
  change.calls.known = diff.whole[Measure::calls].known && change.function.counted &&
                       (before.function == nullptr || before.function->counted);
  change.time_changed = std::ranges::any_of(std::array{change.self, change.total}, [&](auto time) {
    return time.significant() && std::abs(time.delta) >= smallest_change;
  });
  // What only samples show may have been missed by chance.
  if (change.changed() && before.function == nullptr) change.presence = Presence::appeared;
  if (change.changed() && after.function == nullptr) change.presence = Presence::went;
  return change;
}

double significant_size(const Change& change) {
  return change.significant() ? std::abs(change.delta) : 0;
}

double relative_size(const Change& change) {
  return significant_size(change) / std::max({change.before, change.after, 1e-9});
}

// When a function gives more work to a helper that others use too, the helper's self time grows
// most, but the function is the cause. It shows as much the same change in a smaller total.
void put_cause_first(std::vector<FunctionChange>& functions, std::vector<FunctionId>& order,
                     double whole) {
  constexpr double kSameChange = 0.7;
  constexpr double kClearlyMore = 1.3;
  constexpr double kNearlyAll = 0.8;
  const FunctionChange& first = functions[order.front()];
  if (!first.time_changed || !first.self.significant()) return;
  auto cause = order.begin();
  double most = 0;
  for (auto other = order.begin() + 1; other != order.end(); ++other) {
    const FunctionChange& function = functions[*other];
    const bool calls_it_more = first.calls.significant() && !function.calls.significant();
    const double size = relative_size(function.total);
    if (size > most && function.total.delta / first.self.delta >= kSameChange &&
        function.total.before < kNearlyAll * whole &&
        size >= relative_size(first.self) * (calls_it_more ? kSameChange : kClearlyMore)) {
      most = size;
      cause = other;
    }
  }
  std::rotate(order.begin(), cause, cause + 1);
}

// `functions` is indexed as the paths' functions are. Those in `order` are kept.
void rank_functions(std::vector<FunctionChange> functions, std::vector<FunctionId> order,
                    Diff& diff) {
  if (order.empty()) return;
  std::ranges::stable_sort(order, std::greater(), [&](FunctionId id) {
    const FunctionChange& of = functions[id];
    return std::tuple(of.time_changed ? significant_size(of.self) : -1,
                      of.time_changed ? relative_size(of.total) : 0, significant_size(of.calls),
                      std::abs(of.self.delta));
  });
  put_cause_first(functions, order, diff.whole[Measure::self].before);
  std::vector<std::uint32_t> places(functions.size());
  for (const FunctionId id : order) {
    places[id] = static_cast<std::uint32_t>(diff.functions.size());
    diff.functions.push_back(std::move(functions[id]));
  }
  for (PathChange& path : diff.paths) path.function = places[path.function];
}

void diff_times(const Profile& before, const Profile& after, Diff& diff) {
  std::vector<FunctionId> old_ids(before.functions.size());
  std::iota(old_ids.begin(), old_ids.end(), 0);
  std::vector<FunctionId> new_ids = match_functions(before.functions, after.functions);
  const std::size_t count = old_ids.size() + std::ranges::count_if(new_ids, [&](auto id) {
                              return id >= old_ids.size();
                            });
  DiffSide old_side(before, std::move(old_ids), count);
  DiffSide new_side(after, std::move(new_ids), count);
  const bool recorded = before.calibration && after.calibration;
  steady_sides(old_side, new_side, recorded, diff);

  Changes& whole = diff.whole;
  whole[Measure::self] = compare_readings(old_side.time(), new_side.time(), Confidence::usual);
  diff.time_is_elapsed = has_elapsed_time(before) && has_elapsed_time(after);
  whole[Measure::time] =
      diff.time_is_elapsed
          ? compare_readings(old_side.elapsed(), new_side.elapsed(), Confidence::usual)
          : whole[Measure::self];
  whole[Measure::calls] = compare_readings(old_side.calls(), new_side.calls(), Confidence::usual);
  whole[Measure::calls].known = has_counts(before) && has_counts(after);

  const bool noisy = recorded || diff.unit == Unit::samples;
  const double smallest_change = noisy ? kSmallestChangeOfRun * whole[Measure::time].before : 0;
  std::vector<FunctionChange> functions(count);
  std::vector<FunctionId> that_ran;
  for (FunctionId id = 0; id < count; ++id) {
    const auto& old_readings = old_side.function(id);
    const auto& new_readings = new_side.function(id);
    if (old_readings.function == nullptr && new_readings.function == nullptr) continue;
    functions[id] = compare_function(old_readings, new_readings, diff, smallest_change);
    that_ran.push_back(id);
  }
  rank_functions(std::move(functions), std::move(that_ran), diff);
}

void add_diff_warnings(const Profile& before, const Profile& after, Diff& diff) {
  for (const auto& [side, profile] : {std::pair("Old", &before), {"New", &after}}) {
    for (const Warning& warning : profile->warnings) {
      diff.warnings.push_back(
          {warning.kind, warning.count, fmt::format("{}: {}", side, warning.message)});
    }
  }
  if (before.heap.has_value() != after.heap.has_value()) {
    add_warning(diff.warnings, "one_heap", 1,
                "Only one of the two has heap data, so heaps are not compared.");
  }
  if (before.calibration && after.calibration && std::min(before.runs, after.runs) == 1) {
    add_warning(diff.warnings, "single_run", 1,
                "The noise of a single run can only be assumed; record both with --repeat 5.");
  }
}

}  // namespace

bool Changes::any_significant() const { return std::ranges::any_of(each_, &Change::significant); }

bool Diff::changed() const {
  return whole.any_significant() || (!functions.empty() && functions.front().changed()) ||
         (!stacks.empty() && stacks.front().changes.any_significant());
}

Diff diff_profiles(const Profile& before, const Profile& after) {
  require_same_unit(after, before, "the older file");
  Diff diff;
  diff.unit = before.unit;
  diff.runs_before = before.runs;
  diff.runs_after = after.runs;
  const bool has_times = has_paths(before) && has_paths(after);
  const bool has_heaps = before.heap && after.heap;
  if (!has_times && !has_heaps) throw Error("the two files have no measure in common");
  if (has_times && before.calibration && after.calibration &&
      is_sampled(before) != is_sampled(after)) {
    diff_times(without_sampled_frames(before), without_sampled_frames(after), diff);
  } else if (has_times) {
    diff_times(before, after, diff);
  }
  if (has_heaps) diff_heaps(before, after, diff);
  add_diff_warnings(before, after, diff);
  return diff;
}

}  // namespace stint
