#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/profile.h"

namespace stint {

// Deeper calls are refused: no program's stack holds them, and a tree of them exhausts memory.
inline constexpr std::size_t kDeepestCall = 1'000'000;

// Grows a tree that is stored as a vector of nodes with `parent` and `function`.
class PathIndex {
 public:
  void reserve(std::size_t nodes) { children_.reserve(nodes); }

  // Finds the child of `parent`, or appends it.
  template <typename TreeNode>
  NodeId child(std::vector<TreeNode>& nodes, NodeId parent, FunctionId function) {
    const auto [entry, added] = children_.try_emplace(std::uint64_t{parent} << 32 | function,
                                                      static_cast<NodeId>(nodes.size()));
    if (added) {
      TreeNode& node = nodes.emplace_back();
      node.parent = parent;
      node.function = function;
    }
    return entry->second;
  }

 private:
  absl::flat_hash_map<std::uint64_t, NodeId> children_;
};

}  // namespace stint
