#include "analysis/tree.h"

#include "model/path_index.h"

namespace stint {

std::vector<TreeNode> call_tree(Threads threads, Recursion recursion) {
  std::vector<TreeNode> tree;
  PathIndex index;
  tree.reserve(node_count(threads));  // Pages that are never reached cost nothing.
  std::vector<NodeId> merged;
  for (const Thread* thread : threads) {
    const PathFigures paths(*thread);
    index.reserve(thread->nodes.size());
    merged.resize(thread->nodes.size());
    for (NodeId id = 0; id < thread->nodes.size(); ++id) {
      const Node& node = thread->nodes[id];
      const NodeId parent = node.parent == kNoParent ? kNoParent : merged[node.parent];
      const bool folds = recursion == Recursion::collapsed && parent != kNoParent &&
                         tree[parent].function == node.function;
      merged[id] = folds ? parent : index.child(tree, parent, node.function);
      tree[merged[id]].add(paths[id], !folds);
    }
  }
  for (TreeNode& node : tree) {
    if (node.parent != kNoParent) {
      node.depth = tree[node.parent].depth + 1;
      node.ceiling = tree[node.parent].ceiling;
    }
    if (!node.total_estimated && !node.partial) node.ceiling = node.total;
  }
  return tree;
}

}  // namespace stint
