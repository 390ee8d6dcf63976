#include "analysis/heap/owners.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "analysis/system_code.h"
#include "model/path_index.h"

namespace stint {

std::vector<HeapOwner> heap_owners(const Heap& heap, std::span<const Leftover> leftovers) {
  std::vector<bool> is_own;
  is_own.reserve(heap.frames.size());
  for (const HeapFrame& frame : heap.frames) {
    const bool is_code =
        frame.kind == HeapFrame::Kind::function || frame.kind == HeapFrame::Kind::inlined;
    is_own.push_back(is_code && !is_library_frame(frame));
  }
  std::vector<std::uint32_t> owning_frames;
  owning_frames.reserve(heap.stacks.size());
  for (const HeapStack& stack : heap.stacks) {
    const bool inherits =
        !is_own[stack.frame] && stack.parent != kNoStack && is_own[owning_frames[stack.parent]];
    owning_frames.push_back(inherits ? owning_frames[stack.parent] : stack.frame);
  }
  absl::btree_map<std::uint32_t, HeapOwner> by_frame;
  for (std::size_t index = 0; index < heap.sites.size(); ++index) {
    const HeapSite& site = heap.sites[index];
    if (site.stack == kNoStack) continue;
    HeapOwner& owner = by_frame[owning_frames[site.stack]];
    owner.frame = &heap.frames[owning_frames[site.stack]];
    owner.amounts += site.amounts;
    if (leftovers[index] != Leftover::leak) continue;
    owner.leaks += site.amounts;
    const bool steady = std::popcount(site.growth_periods) >= int{kGrowthPeriods} - 1;
    if (steady && site.amounts.unfreed_bytes > 0) owner.steady_growth += site.growth_bytes;
  }
  std::vector<HeapOwner> owners;
  owners.reserve(by_frame.size());
  for (const auto& [frame, owner] : by_frame) owners.push_back(owner);
  std::ranges::stable_sort(owners, std::greater(),
                           [](const HeapOwner& owner) { return owner.amounts.allocated_bytes; });
  return owners;
}

std::vector<FlamePath> heap_paths(const Heap& heap,
                                  const std::function<std::uint64_t(std::size_t site)>& weight) {
  absl::flat_hash_map<std::string_view, std::uint32_t> first_by_name;
  std::vector<std::uint32_t> functions;
  functions.reserve(heap.frames.size());
  for (const HeapFrame& frame : heap.frames) {
    functions.push_back(first_by_name.try_emplace(frame.function, functions.size()).first->second);
  }
  PathIndex index;
  std::vector<FlamePath> paths;
  std::vector<NodeId> path_of;
  path_of.reserve(heap.stacks.size());
  for (const HeapStack& stack : heap.stacks) {
    const NodeId parent = stack.parent == kNoStack ? kNoParent : path_of[stack.parent];
    const std::uint32_t function = functions[stack.frame];
    // As in the graph of time, a function that calls itself directly stays in one frame.
    const bool folds = parent != kNoParent && paths[parent].function == function;
    path_of.push_back(folds ? parent : index.child(paths, parent, function));
  }
  for (std::size_t site = 0; site < heap.sites.size(); ++site) {
    const StackId stack = heap.sites[site].stack;
    if (stack != kNoStack) paths[path_of[stack]].self.amount += static_cast<double>(weight(site));
  }
  return paths;
}

}  // namespace stint
