// What every analysis needs to know about the call paths of one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/depth_first.h"
#include "analysis/figures.h"
#include "model/profile.h"

namespace stint {

// The threads that an analysis sums over.
using Threads = std::span<const Thread* const>;

std::vector<const Thread*> all_threads(const Profile& profile);
std::size_t node_count(Threads threads);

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
