#include "store/timeline/window_sums.h"

#include <algorithm>
#include <cmath>

#include "model/aggregator.h"

namespace stint {
namespace {

constexpr FunctionId kNoCall = -1;

}  // namespace

WindowSums::WindowSums(const EventLane& lane, TickScale scale, bool counts_waits)
    : lane_(lane),
      scale_(scale),
      counts_waits_(counts_waits),
      sums_(lane.paths.size()),
      rare_(lane.paths.size()) {
  const auto whole_ticks = [](double cost) {
    return static_cast<std::uint16_t>(std::lround(cost / LanePath::kCostScale));
  };
  absl::flat_hash_map<FunctionId, std::uint32_t> durations_of;
  for (std::size_t number = 0; number < sums_.size(); ++number) {
    const LanePath& path = lane.paths[number];
    const FunctionId function = path.is_cold ? kNoCall : path.function;
    const auto [entry, is_new] = durations_of.try_emplace(function, durations_.size());
    if (is_new) durations_.emplace_back(function, Durations{});
    sums_[number].durations = entry->second;
    sums_[number].inner_cost = whole_ticks(path.inner_cost);
    sums_[number].whole_cost = whole_ticks(static_cast<double>(path.inner_cost) + path.outer_cost);
  }
}

void WindowSums::wait(std::uint32_t path, TickSpan span, bool is_blocked, const LaneWait* cause) {
  const raw::Ticks ticks = span.to - span.from;
  if (!counts_waits_) {
    skew_ += ticks;
    return;
  }
  (is_blocked ? rare_[path].blocked : rare_[path].preempted) += ticks;
  if (cause != nullptr) long_waits_[cause] += ticks;
}

void WindowSums::sample(std::uint32_t path, raw::Ticks /*time*/, raw::Ticks weight) {
  rare_[path].sampled += weight;
  ++rare_[path].samples;
}

void WindowSums::mark(raw::Ref site, raw::Ticks /*time*/) { ++marks_[site]; }

void WindowSums::counter(raw::Ref site, raw::Ticks time, double value) {
  add_value(counters_[site], scale_.since_start(time), value);
}

std::vector<RawPath> WindowSums::corrected_paths(std::vector<std::size_t>& index_of) const {
  std::vector<RawPath> paths;
  std::vector<double> costs;
  for (std::uint32_t number = 0; number < sums_.size(); ++number) {
    const LanePath& known = lane_.paths[number];
    if (known.kind == raw::SiteKind{}) continue;
    const std::size_t index = index_of[number] = paths.size();
    RawPath& path = paths.emplace_back();
    path.number = number;
    path.kind = known.kind;
    path.frame = known.frame();
    path.timed = index;
    costs.push_back(0);
    if (known.kind == raw::SiteKind::root) continue;

    path.parent = index_of[known.parent];
    const std::size_t caller = paths[path.parent].timed;
    if (known.kind == raw::SiteKind::unwound) path.timed = caller;
    const Sums& sums = sums_[number];
    path.calls = sums.timed_calls + sums.cut_calls;
    path.open_calls = std::min<std::uint64_t>(sums.open_calls, path.calls);
    const double calls = static_cast<double>(sums.timed_calls) / LanePath::kCostScale;
    costs[index] += calls * known.inner_cost;
    costs[caller] += calls * known.outer_cost;
  }
  for (std::size_t index = 0; index < paths.size(); ++index) {
    RawPath& path = paths[index];
    const raw::Ticks running = sums_[path.number].running;
    const RareSums& rare = rare_[path.number];
    const auto hooks = static_cast<raw::Ticks>(std::min(costs[index], 1e18));
    const raw::Ticks overhead = std::min(running, hooks + rare.overhead);
    path.running = scale_.ns(running - overhead);
    path.overhead = scale_.ns(overhead);
    path.blocked = scale_.ns(rare.blocked);
    path.preempted = scale_.ns(rare.preempted);
  }
  return paths;
}

void WindowSums::add_portions(std::vector<RawPath>& paths,
                              const std::vector<std::size_t>& index_of) const {
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const RareSums& rare = rare_[paths[index].number];
    if (rare.samples == 0) continue;
    add_running_portion(paths, index, {{}, static_cast<double>(rare.sampled), rare.samples});
  }

  // Long waits were seen one by one. The others are divided as over the whole recording.
  std::vector<double> unseen(rare_.size());
  std::vector<double> usual(rare_.size());
  for (const RawPath& path : paths) {
    unseen[path.number] = static_cast<double>(rare_[path.number].blocked);
  }
  const auto add = [&](const LaneWait& wait, double weight) {
    if (weight <= 0) return;
    paths[index_of[wait.path]].blocked_portions.emplace_back(wait.portion).weight = weight;
  };
  for (const auto& [wait, ticks] : long_waits_) {
    unseen[wait->path] -= static_cast<double>(ticks);
    add(*wait, static_cast<double>(ticks));
  }
  for (const LaneWait& wait : lane_.short_waits) usual[wait.path] += wait.portion.weight;
  for (const LaneWait& wait : lane_.short_waits) {
    if (usual[wait.path] > 0) add(wait, unseen[wait.path] * wait.portion.weight / usual[wait.path]);
  }
  for (RawPath& path : paths) {
    if (!path.blocked_portions.empty() && usual[path.number] == 0 && unseen[path.number] > 0) {
      path.blocked_portions.push_back({{}, unseen[path.number], 0, WaitKind::other});
    }
  }
}

void WindowSums::add_annotations(Thread& thread) const {
  for (const LaneName& named : lane_.names) {
    if (const auto count = marks_.find(named.site); count != marks_.end()) {
      thread.marks.push_back({named.name, count->second});
    } else if (const auto values = counters_.find(named.site); values != counters_.end()) {
      thread.counters.emplace_back(values->second).name = named.name;
    }
  }
}

RawThread WindowSums::result(Thread thread) const {
  add_annotations(thread);
  const auto in_ns = [this](raw::Ticks ticks) { return scale_.ns(ticks); };
  for (const auto& [function, durations] : durations_) {
    if (function != kNoCall && !durations.calls.empty())
      thread.functions.push_back({function, 0, durations.latency(in_ns)});
  }
  RawThread raw;
  raw.thread = std::move(thread);
  std::vector<std::size_t> index_of(sums_.size());
  raw.paths = corrected_paths(index_of);
  add_portions(raw.paths, index_of);
  return raw;
}

}  // namespace stint
