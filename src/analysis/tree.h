#pragma once

#include <cstdint>
#include <vector>

#include "analysis/figures.h"
#include "analysis/flat.h"
#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

// One call path, summed over threads. If it is `demoted`, its number of calls is unknown.
struct TreeNode : Figures {
  NodeId parent = kNoParent;  // Always below the node's own index.
  FunctionId function = 0;
  std::uint32_t depth = 0;  // 0 for a root.
};

// The merged tree of `threads`, in order of first appearance; walk_depth_first() visits it.
// Under Recursion::collapsed, a function that calls itself directly stays in one node.
std::vector<TreeNode> call_tree(Threads threads, Recursion recursion = Recursion::by_level);

inline std::vector<TreeNode> call_tree(const Profile& profile) {
  return call_tree(all_threads(profile));
}

}  // namespace stint
