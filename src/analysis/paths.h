// What every analysis needs to know about the call paths of one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/figures.h"
#include "model/profile.h"

namespace stint {

// The threads that an analysis sums over.
using Threads = std::span<const Thread* const>;

std::vector<const Thread*> all_threads(const Profile& profile);
std::size_t node_count(Threads threads);

// Calls enter(id) and leave(id) for each of `nodes`, which have a `parent` below their own index.
// If `order` is given, only its nodes are visited, which must include their parents, and siblings
// come in that order.
template <typename Nodes, typename Enter, typename Leave>
void walk_depth_first(const Nodes& nodes, Enter enter, Leave leave,
                      std::span<const NodeId> order = {}) {
  constexpr NodeId kNone = kNoParent;
  std::vector<NodeId> first_child(nodes.size(), kNone);
  std::vector<NodeId> next_sibling(nodes.size(), kNone);
  NodeId at = kNone;
  for (auto place = static_cast<NodeId>(order.empty() ? nodes.size() : order.size());
       place-- > 0;) {
    const NodeId id = order.empty() ? place : order[place];
    NodeId& first = nodes[id].parent == kNoParent ? at : first_child[nodes[id].parent];
    next_sibling[id] = first;
    first = id;
  }
  while (at != kNone) {
    enter(at);
    NodeId next = first_child[at];
    for (; next == kNone && at != kNoParent; at = nodes[at].parent) {
      leave(at);
      next = next_sibling[at];
    }
    at = next;
  }
}

// For each node, how often its function is on the stack: 1 for an outermost activation.
std::vector<std::uint32_t> recursion_levels(std::span<const Node> nodes);

// The figures of each node of a thread, which must outlive this.
class PathFigures {
 public:
  explicit PathFigures(const Thread& thread);

  Figures operator[](NodeId id) const;

 private:
  struct Subtree {
    Cost total = 0;
    Cost overhead = 0;
    // These two stop at frames whose every call was timed: samples divide each one's time apart.
    Cost estimated = 0;
    std::uint64_t samples = 0;
    NodeId divided = 0;  // The frame whose time the samples of this node divide, if any.
    bool demoted = false;
  };

  bool is_always_timed(NodeId id) const;

  const Thread& thread_;
  std::vector<Subtree> subtrees_;
  std::uint64_t samples_outside_ = 0;  // Those beneath no timed frame, which divide the thread.
};

}  // namespace stint
