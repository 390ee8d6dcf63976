#include "analysis/flat.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

namespace stint {
namespace {

class FlatRows {
 public:
  explicit FlatRows(Recursion recursion) : by_level_(recursion == Recursion::by_level) {}

  void add(const Thread& thread) {
    const PathFigures paths(thread);
    if (rows_.empty()) rows_.reserve(thread.functions.size());
    const std::vector<std::uint32_t> levels = recursion_levels(thread.nodes);
    for (NodeId id = 0; id < thread.nodes.size(); ++id) {
      row(thread.nodes[id].function, levels[id]).add(paths[id], by_level_ || levels[id] == 1);
    }
    for (const FunctionCalls& calls : thread.functions) add_calls(calls, thread.sample_period);
  }

  std::vector<FlatRow> take() {
    // Whoever compares rows by their variance must also see the doubt about what no sample met.
    for (FlatRow& complete : rows_) {
      complete.total_variance = variance_of(complete.total_uncertainty());
      complete.self_variance = variance_of(complete.self_uncertainty());
      complete.borrowed = complete.total_borrowed = 0;
    }
    return std::move(rows_);
  }

 private:
  void add_calls(const FunctionCalls& calls, Cost sample_period) {
    // Durations alone, with no call on any path, make no row.
    const std::pair<FunctionId, std::uint32_t> key(calls.function, by_level_ ? 1 : 0);
    if (calls.untimed == 0 && !places_.contains(key)) return;
    FlatRow& first = row(calls.function, 1);
    first.latency.add(calls.latency);
    if (calls.untimed == 0) return;
    first.untimed_calls += calls.untimed;
    first.demoted = true;
    (sample_period == 0 ? first.partial : first.total_estimated) = true;
    first.sample_period = std::max(first.sample_period, sample_period);
  }

  FlatRow& row(FunctionId function, std::uint32_t level) {
    if (!by_level_) level = 0;
    const auto [place, added] = places_.try_emplace(std::pair(function, level), rows_.size());
    if (added) {
      FlatRow& fresh = rows_.emplace_back();
      fresh.function = function;
      fresh.level = level;
    }
    return rows_[place->second];
  }

  bool by_level_;
  std::vector<FlatRow> rows_;
  absl::flat_hash_map<std::pair<FunctionId, std::uint32_t>, std::uint32_t> places_;
};

}  // namespace

std::vector<FlatRow> flat_profile(Threads threads, Recursion recursion) {
  FlatRows rows(recursion);
  for (const Thread* thread : threads) rows.add(*thread);
  return rows.take();
}

}  // namespace stint
