#include "analysis/findings.h"

#include <algorithm>

namespace stint {
namespace {

constexpr double kLargeShare = 0.1;

// The row with the highest score above 0.
template <typename Score>
const FlatRow* best_row(std::span<const FlatRow> flat, Score score) {
  const auto best = std::ranges::max_element(flat, {}, score);
  return best != flat.end() && score(*best) > 0 ? &*best : nullptr;
}

std::vector<const FlatRow*> hottest_rows(std::span<const FlatRow> flat, double whole) {
  constexpr std::size_t kMost = 3;
  std::vector<const FlatRow*> rows;
  while (rows.size() < kMost) {
    const FlatRow* next = best_row(flat, [&](const FlatRow& row) {
      return std::ranges::count(rows, &row) > 0 ? 0 : row.running();
    });
    if (next == nullptr) break;
    const auto running = static_cast<double>(next->running());
    if (running < (rows.empty() ? kLargeShare / 10 : kLargeShare) * whole) break;
    rows.push_back(next);
  }
  return rows;
}

const FlatRow* heavy_branch_row(std::span<const FlatRow> flat, double whole) {
  constexpr double kHeavy = 0.3;
  constexpr double kNearlyAll = 0.9;
  return best_row(flat, [&](const FlatRow& row) {
    const double share = static_cast<double>(row.total) / whole;
    const bool in_callees = row.self < row.total / 2;
    return share >= kHeavy && share <= kNearlyAll && in_callees ? 1 - share : 0;
  });
}

const FlatRow* outlier_row(const Profile& profile, Threads threads, std::span<const FlatRow> flat,
                           Cost preempted) {
  constexpr std::uint64_t kFewestCalls = 20;
  constexpr Cost kTimesMedian = 20;
  // The outermost call of a recursion is always far longer than the rest.
  std::vector<bool> recursive(profile.functions.size());
  for (const Thread* thread : threads) {
    const std::vector<std::uint32_t> levels = recursion_levels(thread->nodes);
    for (NodeId id = 0; id < levels.size(); ++id) {
      if (levels[id] > 1) recursive[thread->nodes[id].function] = true;
    }
  }
  const Cost noticeable = profile.elapsed / std::max(profile.runs, 1U) / 100;
  return best_row(flat, [&](const FlatRow& row) {
    const Latency& latency = row.latency;
    if (recursive[row.function] || latency.maximum <= noticeable ||
        latency.calls() < kFewestCalls) {
      return 0.0;
    }
    // On a busy machine, some call of a tiny function is bound to lose its processor.
    if (row.demoted && preempted >= latency.maximum) return 0.0;
    // A stall also stretches every caller; the ratio is highest where it happened.
    const Cost median = std::max<Cost>(latency.percentile(0.5), 1);
    if (latency.maximum / kTimesMedian < median) return 0.0;
    return static_cast<double>(latency.maximum) / static_cast<double>(median);
  });
}

}  // namespace

Findings find_findings(const Profile& profile, Threads threads, std::span<const FlatRow> flat) {
  constexpr std::uint64_t kManyCalls = 1'000'000;
  double whole = 0;
  double waiting = 0;
  Cost preempted = 0;
  for (const FlatRow& row : flat) {
    whole += static_cast<double>(row.self);
    waiting += static_cast<double>(row.blocked());
    preempted += row.preempted();
  }
  if (whole <= 0) return {};
  const auto waited = [&](const FlatRow& row) {
    return waiting >= kLargeShare * whole ? row.blocked() : 0;
  };
  const auto many_calls = [&](const FlatRow& row) {
    const bool counted = profile.functions[row.function].counted;
    return counted && row.calls() >= kManyCalls * profile.runs ? row.calls() : 0;
  };
  return {.hottest = hottest_rows(flat, whole),
          .heavy_branch = heavy_branch_row(flat, whole),
          .waiter = best_row(flat, waited),
          .preempted = static_cast<double>(preempted) >= kLargeShare * whole ? preempted : 0,
          .outlier = outlier_row(profile, threads, flat, preempted),
          .most_called = best_row(flat, many_calls)};
}

}  // namespace stint
