#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <utility>

#include "model/path_index.h"
#include "model/profile.h"

namespace stint {

// Adds threads with the same function ids into one. Paths that are equal become one node.
class ThreadSum {
 public:
  // The sum takes its process, id and name from the first.
  void add(const Thread& thread);
  Thread finish() && { return std::move(sum_); }

 private:
  void add_nodes(const Thread& thread);

  Thread sum_;
  bool empty_ = true;
  PathIndex paths_;
  absl::flat_hash_map<FunctionId, std::size_t> functions_;
};

// Makes each node that `is_folded(id)` part of its parent: it is no call, its time is the parent's
// own, and its callees are the parent's.
template <typename IsFolded>
Thread fold_into_callers(Thread thread, IsFolded is_folded) {
  for (NodeId id = 0; id < thread.nodes.size(); ++id) {
    Node& node = thread.nodes[id];
    if (node.parent == kNoParent || !is_folded(id)) continue;
    node.function = thread.nodes[node.parent].function;
    node.parent = thread.nodes[node.parent].parent;
    node.calls = node.open_calls = 0;
  }
  ThreadSum sum;
  sum.add(thread);
  return std::move(sum).finish();
}

}  // namespace stint
