#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <tuple>
#include <vector>

#include "model/heap.h"
#include "model/heap_findings.h"
#include "model/stack_tree.h"

namespace stint {

// The highest is the process whose peak is shown. Ties do not depend on any order.
using PeakRank = std::tuple<std::uint64_t, std::int64_t, std::uint64_t>;
inline PeakRank peak_rank(const HeapProcess& process) {
  return {process.amounts.peak_bytes, ~process.id, process.peak_resident_bytes};
}

// Adds heaps together: those of a run's processes, of repeats, or of merged files. Associative.
// Stacks match when their frames do. Events are not kept.
class HeapMerger {
 public:
  // Returns where each of `heap.stacks` went.
  std::vector<StackId> add(const Heap& heap);
  Heap finish() &&;

 private:
  using FrameKey =
      std::tuple<std::string, std::string, std::string, std::uint32_t, HeapFrame::Kind>;

  std::vector<StackId> add_stacks(const Heap& heap);
  void add_sites(const Heap& heap, const std::vector<StackId>& stacks);
  void add_findings(const Heap& heap, const std::vector<StackId>& stacks);

  Heap sum_;
  PeakRank highest_;
  absl::flat_hash_map<FrameKey, std::uint32_t> frames_;
  StackTree stacks_;
  std::vector<std::uint32_t> site_by_stack_;  // Shifted by one, to make room for kNoStack.
  std::vector<std::size_t> holders_;          // The sites that have a share in the peak.
  FindingLog findings_;
};

// Follows a table such as HeapMerger::add returns.
inline StackId translate(StackId stack, const std::vector<StackId>& table) {
  return stack < table.size() ? table[stack] : kNoStack;
}

inline std::array<StackId*, 3> stacks_of(HeapFinding& finding) {
  return {&finding.stack, &finding.allocated_at, &finding.freed_at};
}

// Both lists and the result ascend by size.
std::vector<SizeCount> add_sizes(const std::vector<SizeCount>& a, const std::vector<SizeCount>& b);

}  // namespace stint
