#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "model/heap.h"

namespace stint {

// Gives each distinct stack a number.
//
// A new stack mostly adds a chain of nodes. Each of those is found right after its parent, so only
// the first of a chain needs the hash table, and its misses of the cache.
class StackTree {
 public:
  StackId intern(HeapStack node) {
    const StackId after_parent = node.parent + 1;  // 0 after kNoStack.
    const auto size = static_cast<StackId>(nodes_.size());
    if (after_parent < size && nodes_[after_parent] == node) return after_parent;
    const StackId id = after_parent == size
                           ? size
                           : branches_.try_emplace({node.parent, node.frame}, size).first->second;
    if (id == size) nodes_.push_back(node);
    return id;
  }

  const std::vector<HeapStack>& nodes() const& { return nodes_; }
  std::vector<HeapStack> nodes() && { return std::move(nodes_); }

 private:
  std::vector<HeapStack> nodes_;
  absl::flat_hash_map<std::pair<StackId, std::uint32_t>, StackId> branches_;
};

}  // namespace stint
