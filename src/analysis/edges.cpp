#include "analysis/edges.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

namespace stint {

std::vector<Edge> call_edges(Threads threads, Recursion recursion,
                             const std::function<bool(FunctionId)>& wanted) {
  using Ends = std::tuple<FunctionId, FunctionId, std::uint32_t, std::uint32_t>;
  constexpr std::uint32_t kNoEdge = UINT32_MAX;
  std::vector<Edge> edges;
  absl::flat_hash_map<Ends, std::uint32_t> places;
  std::vector<std::uint32_t> times_on_stack;  // For each edge.
  edges.reserve(node_count(threads));

  for (const Thread* thread : threads) {
    const std::vector<Node>& nodes = thread->nodes;
    const std::vector<std::uint32_t> levels = recursion == Recursion::by_level
                                                  ? recursion_levels(nodes)
                                                  : std::vector<std::uint32_t>(nodes.size());
    places.reserve(nodes.size());
    std::vector<std::uint32_t> edge_to(nodes.size(), kNoEdge);
    for (NodeId id = 0; id < nodes.size(); ++id) {
      const NodeId parent = nodes[id].parent;
      if (parent == kNoParent) continue;
      if (wanted && !wanted(nodes[id].function) && !wanted(nodes[parent].function)) continue;
      const Ends ends{nodes[parent].function, nodes[id].function, levels[parent], levels[id]};
      const auto [place, added] = places.try_emplace(ends, edges.size());
      if (added) edges.push_back(std::apply([](auto... end) { return Edge{{}, end...}; }, ends));
      edge_to[id] = place->second;
    }

    times_on_stack.resize(edges.size());
    std::vector<bool> outermost(nodes.size());
    walk_depth_first(
        nodes,
        [&](NodeId id) {
          outermost[id] = edge_to[id] != kNoEdge && ++times_on_stack[edge_to[id]] == 1;
        },
        [&](NodeId id) {
          if (edge_to[id] != kNoEdge) --times_on_stack[edge_to[id]];
        });

    const PathFigures paths(*thread);
    for (NodeId id = 0; id < nodes.size(); ++id) {
      if (edge_to[id] != kNoEdge) edges[edge_to[id]].add(paths[id], outermost[id]);
    }
  }
  return edges;
}

}  // namespace stint
