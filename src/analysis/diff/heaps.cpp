#include "analysis/diff/heaps.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/system_code.h"
#include "model/heap_merger.h"

namespace stint {
namespace {

// Repeats keep only the sum of the allocator's time, so its noise cannot be observed.
constexpr double kAllocatorTimeNoise = 0.25;

struct AmountPair {
  HeapAmounts before;
  HeapAmounts after;
};

void compare_amounts(const AmountPair& amounts, const Diff& diff, Changes& changes) {
  const auto means = [&](std::uint64_t HeapAmounts::*sum) {
    return exact_change(static_cast<double>(amounts.before.*sum) / diff.runs_before,
                        static_cast<double>(amounts.after.*sum) / diff.runs_after);
  };
  changes[Measure::allocations] = means(&HeapAmounts::allocations);
  changes[Measure::allocated_bytes] = means(&HeapAmounts::allocated_bytes);
  changes[Measure::unfreed_bytes] = means(&HeapAmounts::unfreed_bytes);
  changes[Measure::peak_bytes] = exact_change(static_cast<double>(amounts.before.peak_bytes),
                                              static_cast<double>(amounts.after.peak_bytes));
}

double allocator_time(const Profile& profile) {
  double time = 0;
  for (const HeapCalls& calls : profile.heap->calls) time += static_cast<double>(calls.time);
  return time / profile.runs;
}

// The stacks of both heaps by names alone, since an edit moves every line below it.
class NamedStacks {
 public:
  void add(const Heap& heap, HeapAmounts AmountPair::*side) {
    std::vector<StackId> places;
    places.reserve(heap.stacks.size());
    for (const HeapStack& stack : heap.stacks) {
      const Frame frame{translate(stack.parent, places), heap.frames[stack.frame].function};
      const auto [place, added] = ids_.try_emplace(frame, frames_.size());
      if (added) frames_.push_back(frame);
      places.push_back(place->second);
    }
    for (const HeapSite& site : heap.sites) {
      amounts_[translate(site.stack, places)].*side += site.amounts;
    }
  }

  void list(Diff& diff) const {
    for (const auto& [innermost, amounts] : amounts_) {
      if (innermost == kNoStack) continue;
      StackChange& change = diff.stacks.emplace_back();
      for (StackId at = innermost; at != kNoStack; at = frames_[at].first) {
        change.stack.push_back(frames_[at].second);
      }
      compare_amounts(amounts, diff, change.changes);
    }
  }

 private:
  using Frame = std::pair<StackId, std::string_view>;  // Its caller and its name.

  absl::flat_hash_map<Frame, StackId> ids_;
  std::vector<Frame> frames_;
  std::map<StackId, AmountPair> amounts_;
};

// By the largest share of the whole that changed, in any measure.
void rank_stacks(std::vector<StackChange>& stacks, const Changes& whole) {
  std::ranges::stable_sort(stacks, std::greater(), [&](const StackChange& stack) {
    double most = 0;
    for (const Measure measure : kStackMeasures) {
      const double all = std::max({whole[measure].before, whole[measure].after, 1.0});
      most = std::max(most, std::abs(stack.changes[measure].delta) / all);
    }
    return most;
  });
}

class OriginFinder {
 public:
  std::vector<std::string_view> origin_of(std::span<const std::string_view> stack) {
    constexpr std::size_t kFrames = 3;
    std::vector<std::string_view> own;
    for (const std::string_view name : stack) {
      if (own.size() == kFrames) break;
      if ((own.empty() || own.back() != name) && !is_library(name)) own.push_back(name);
    }
    if (own.empty()) own.push_back(stack.front());
    return own;
  }

 private:
  bool is_library(std::string_view name) {
    const auto [known, added] = is_library_.try_emplace(name);
    if (added) known->second = name.starts_with("__") || is_standard_name(name);
    return known->second;
  }

  absl::flat_hash_map<std::string_view, bool> is_library_;
};

}  // namespace

void diff_heaps(const Profile& before, const Profile& after, Diff& diff) {
  compare_amounts({before.heap->total, after.heap->total}, diff, diff.whole);
  Change time = exact_change(allocator_time(before), allocator_time(after));
  time.known = time.before > 0 && time.after > 0;
  // The allocator may or may not have shared the machine's drift, so only what holds either way
  // counts.
  const auto [low, high] = std::minmax({time.delta, time.after / diff.drift - time.before});
  time.delta = std::clamp(0.0, low, high);
  time.margin = kAllocatorTimeNoise * time.before;
  diff.whole[Measure::allocator_time] = time;

  NamedStacks stacks;
  stacks.add(*before.heap, &AmountPair::before);
  stacks.add(*after.heap, &AmountPair::after);
  stacks.list(diff);
  rank_stacks(diff.stacks, diff.whole);
}

std::vector<StackChange> changes_by_origin(const Diff& diff) {
  OriginFinder finder;
  absl::flat_hash_map<std::vector<std::string_view>, std::size_t> places;
  std::vector<StackChange> origins;
  for (const StackChange& change : diff.stacks) {
    const auto [place, added] = places.try_emplace(finder.origin_of(change.stack), origins.size());
    if (added) origins.push_back({place->first, {}});
    for (const Measure measure : kStackMeasures) {
      Change& sum = origins[place->second].changes[measure];
      const Change& part = change.changes[measure];
      sum = exact_change(sum.before + part.before, sum.after + part.after);
    }
  }
  rank_stacks(origins, diff.whole);
  return origins;
}

}  // namespace stint
