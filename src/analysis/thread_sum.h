#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <utility>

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
  absl::flat_hash_map<std::pair<NodeId, FunctionId>, NodeId> nodes_;
  absl::flat_hash_map<FunctionId, std::size_t> functions_;
};

}  // namespace stint
