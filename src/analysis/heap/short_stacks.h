// Stacks as people want to read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/heap/leaks.h"
#include "model/heap.h"
#include "model/profile.h"

namespace stint {

struct ShortStack {
  std::vector<const HeapFrame*> frames;  // Innermost first.
  bool cut = false;                      // Whether more follow.
};

// The sum of the sites that read alike. It has the stack of the first, and the growth periods of
// the steadiest.
struct JoinedSite : HeapSite {
  Leftover leftover;
};

// A run of library frames becomes the one next to the program's code, a function that calls itself
// becomes its innermost frame, and only `depth` frames are kept. A depth of 0 changes nothing.
class ShortStacks {
 public:
  ShortStacks(const Heap& heap, std::size_t depth);

  ShortStack of(StackId stack) const;
  std::vector<JoinedSite> join_sites(std::span<const Leftover> leftovers) const;

 private:
  struct Path {
    NodeId parent = kNoParent;
    std::uint32_t function = 0;  // An index into Heap::frames.
  };

  NodeId path_of(StackId stack) const { return stack == kNoStack ? kNoParent : path_of_[stack]; }

  const Heap& heap_;
  std::size_t depth_;
  std::vector<Path> paths_;
  std::vector<NodeId> path_of_;  // By stack.
};

}  // namespace stint
