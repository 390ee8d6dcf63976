// Following links from node to node would wait for the cache at each one. Here every pass runs
// straight through the nodes, so its misses overlap.
#include "analysis/depth_first.h"

#include <algorithm>

namespace stint {

std::vector<DepthFirstStep> depth_first_steps(std::span<const NodeId> parents,
                                              std::span<const NodeId> order) {
  const auto count = static_cast<NodeId>(parents.size());
  // Roots are children of one more node, which comes last.
  const auto parent_of = [&](NodeId id) { return std::min(parents[id], count); };

  std::vector<std::uint32_t> sizes(count + 1, order.empty() ? 1 : 0);  // Of the subtrees.
  for (const NodeId id : order) sizes[id] = 1;
  for (NodeId id = count; id-- > 0;) sizes[parent_of(id)] += sizes[id];

  // At first, each counts from the place of the first of its siblings.
  std::vector<std::uint32_t> places(count);
  std::vector<std::uint32_t> taken(count + 1);
  const std::size_t visited = order.empty() ? count : order.size();
  for (NodeId turn = 0; turn < visited; ++turn) {
    const NodeId id = order.empty() ? turn : order[turn];
    places[id] = taken[parent_of(id)];
    taken[parent_of(id)] += sizes[id];
  }

  std::vector<DepthFirstStep> steps(visited);
  for (NodeId id = 0; id < count; ++id) {
    if (sizes[id] == 0) continue;
    if (parents[id] != kNoParent) places[id] += places[parents[id]] + 1;
    steps[places[id]] = {id, places[id] + sizes[id]};
  }
  return steps;
}

}  // namespace stint
