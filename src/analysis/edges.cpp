#include "analysis/edges.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

namespace stint {

std::vector<Edge> call_edges(Threads threads, Recursion recursion) {
  using Ends = std::tuple<FunctionId, FunctionId, std::uint32_t, std::uint32_t>;
  std::vector<Edge> edges;
  absl::flat_hash_map<Ends, std::uint32_t> places;
  std::vector<std::uint32_t> times_on_stack;  // For each edge.
  std::vector<std::uint32_t> stack;
  edges.reserve(node_count(threads));

  for (const Thread* thread : threads) {
    const std::vector<Node>& nodes = thread->nodes;
    const PathFigures paths(*thread);
    const std::vector<std::uint32_t> levels = recursion == Recursion::by_level
                                                  ? recursion_levels(nodes)
                                                  : std::vector<std::uint32_t>(nodes.size());
    const auto enter = [&](NodeId id) {
      const NodeId parent = nodes[id].parent;
      if (parent == kNoParent) return;
      const Ends ends{nodes[parent].function, nodes[id].function, levels[parent], levels[id]};
      const auto [place, added] = places.try_emplace(ends, edges.size());
      if (added) {
        edges.push_back(std::apply([](auto... end) { return Edge{{}, end...}; }, ends));
        times_on_stack.push_back(0);
      }
      edges[place->second].add(paths[id], ++times_on_stack[place->second] == 1);
      stack.push_back(place->second);
    };
    const auto leave = [&](NodeId id) {
      if (nodes[id].parent == kNoParent) return;
      --times_on_stack[stack.back()];
      stack.pop_back();
    };
    walk_depth_first(nodes, enter, leave);
  }
  return edges;
}

}  // namespace stint
