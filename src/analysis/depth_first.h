#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "model/profile.h"

namespace stint {

struct DepthFirstStep {
  NodeId node;
  std::uint32_t end;  // The number of the first step after the node's subtree.
};

std::vector<DepthFirstStep> depth_first_steps(std::span<const NodeId> parents,
                                              std::span<const NodeId> order);

// Calls enter(id) and leave(id) for each of `nodes`, which have a `parent` below their own index.
// If `order` is given, only its nodes are visited, which must include their parents, and siblings
// come in that order.
template <typename Nodes, typename Enter, typename Leave>
void walk_depth_first(const Nodes& nodes, Enter enter, Leave leave,
                      std::span<const NodeId> order = {}) {
  constexpr std::size_t kStepsAhead = 16;
  std::vector<NodeId> parents(nodes.size());
  for (std::size_t id = 0; id < nodes.size(); ++id) parents[id] = nodes[id].parent;
  const std::vector<DepthFirstStep> steps = depth_first_steps(parents, order);
  std::vector<DepthFirstStep> open;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (step + kStepsAhead < steps.size()) {
      __builtin_prefetch(&nodes[steps[step + kStepsAhead].node].parent);
    }
    enter(steps[step].node);
    open.push_back(steps[step]);
    for (; !open.empty() && open.back().end == step + 1; open.pop_back()) leave(open.back().node);
  }
}

// For each node, how often its function is on the stack: 1 for an outermost activation.
template <typename Nodes>
std::vector<std::uint32_t> recursion_levels(const Nodes& nodes) {
  std::vector<std::uint32_t> levels(nodes.size());
  absl::flat_hash_map<FunctionId, std::uint32_t> on_stack;
  walk_depth_first(
      nodes, [&](NodeId id) { levels[id] = ++on_stack[nodes[id].function]; },
      [&](NodeId id) { --on_stack[nodes[id].function]; });
  return levels;
}

}  // namespace stint
