#include "analysis/tree.h"

#include <absl/container/flat_hash_map.h>

#include <utility>

namespace stint {

std::vector<TreeNode> call_tree(Threads threads, Recursion recursion) {
  std::vector<TreeNode> tree;
  absl::flat_hash_map<std::pair<NodeId, FunctionId>, NodeId> children;
  tree.reserve(node_count(threads));  // Pages that are never reached cost nothing.
  const auto child_of = [&](NodeId parent, FunctionId function) {
    const auto [place, added] = children.try_emplace(std::pair(parent, function), tree.size());
    if (added) {
      tree.push_back({{}, parent, function, parent == kNoParent ? 0 : tree[parent].depth + 1});
    }
    return place->second;
  };

  std::vector<NodeId> merged;
  for (const Thread* thread : threads) {
    const PathFigures paths(*thread);
    merged.resize(thread->nodes.size());
    for (NodeId id = 0; id < thread->nodes.size(); ++id) {
      const Node& node = thread->nodes[id];
      const NodeId parent = node.parent == kNoParent ? kNoParent : merged[node.parent];
      const bool folds = recursion == Recursion::collapsed && parent != kNoParent &&
                         tree[parent].function == node.function;
      merged[id] = folds ? parent : child_of(parent, node.function);
      tree[merged[id]].add(paths[id], !folds);
    }
  }
  return tree;
}

}  // namespace stint
