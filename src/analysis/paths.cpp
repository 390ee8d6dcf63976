#include "analysis/paths.h"

#include <absl/container/flat_hash_set.h>

namespace stint {

std::vector<const Thread*> all_threads(const Profile& profile) {
  std::vector<const Thread*> threads;
  threads.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) threads.push_back(&thread);
  return threads;
}

std::size_t node_count(Threads threads) {
  std::size_t count = 0;
  for (const Thread* thread : threads) count += thread->nodes.size();
  return count;
}

PathFigures::PathFigures(const Thread& thread) : thread_(thread), subtrees_(thread.nodes.size()) {
  absl::flat_hash_set<FunctionId> demoted;
  for (const FunctionCalls& calls : thread.functions) {
    if (calls.untimed > 0) demoted.insert(calls.function);
  }
  const auto count = static_cast<NodeId>(thread.nodes.size());
  for (NodeId id = 0; id < count; ++id) {
    const Node& node = thread.nodes[id];
    subtrees_[id] = {node.self,
                     node.overhead,
                     node.estimated,
                     node.samples,
                     id,
                     demoted.contains(node.function)};
    if (is_always_timed(id)) continue;
    subtrees_[id].divided = node.parent == kNoParent ? kNoParent : subtrees_[node.parent].divided;
    if (subtrees_[id].divided == kNoParent) samples_outside_ += node.samples;
  }
  for (NodeId id = count; id-- > 0;) {
    if (thread.nodes[id].parent == kNoParent) continue;
    const Subtree& child = subtrees_[id];
    Subtree& parent = subtrees_[thread.nodes[id].parent];
    parent.total += child.total;
    parent.overhead += child.overhead;
    if (child.divided == id) continue;
    parent.estimated += child.estimated;
    parent.samples += child.samples;
  }
}

bool PathFigures::is_always_timed(NodeId id) const {
  return thread_.nodes[id].calls > 0 && !subtrees_[id].demoted;
}

Figures PathFigures::operator[](NodeId id) const {
  const Node& node = thread_.nodes[id];
  const Subtree& subtree = subtrees_[id];
  const std::uint64_t pool =
      subtree.divided == kNoParent ? samples_outside_ : subtrees_[subtree.divided].samples;
  const bool sampled = thread_.sample_period > 0;
  const bool self_estimated = subtree.estimated > 0 || (subtree.demoted && sampled);
  const bool total_estimated = self_estimated && !is_always_timed(id);
  return {
      .timed_calls = node.calls,
      .open_calls = node.open_calls,
      .self = node.self,
      .total = subtree.total,
      .overhead = node.overhead,
      .total_overhead = subtree.overhead,
      .estimated = node.estimated,
      .samples = node.samples,
      .total_samples = total_estimated ? subtree.samples : 0,
      .self_variance = sampling_variance(static_cast<double>(node.estimated), node.samples, pool),
      .total_variance = total_estimated ? sampling_variance(static_cast<double>(subtree.estimated),
                                                            subtree.samples, pool)
                                        : 0,
      .borrowed = node.samples == 0 ? node.estimated : 0,
      .total_borrowed = total_estimated && subtree.samples == 0 ? subtree.estimated : 0,
      .sample_period = self_estimated ? thread_.sample_period : 0,
      .waiting = node.waiting,
      .total_estimated = total_estimated,
      .demoted = subtree.demoted,
      .partial = subtree.demoted && !sampled};
}

}  // namespace stint
