// Flame graphs with a bounded number of frames, for trees of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/profile.h"

namespace stint {

struct FlameWeight {
  double amount = 0;
  double estimated = 0;  // These two are parts of `amount`.
  double waiting = 0;
  double before = 0;  // The amount in the older of two profiles.

  FlameWeight& operator+=(const FlameWeight& other);
  double size() const { return amount + before; }
};

// A node of the tree to be drawn. Its parent comes before it, and siblings differ in function.
struct FlamePath {
  NodeId parent = kNoParent;
  std::uint32_t function = 0;
  FlameWeight self = {};
};

struct FlameFrame {
  NodeId parent = kNoParent;  // Always below the frame's own index.
  NodeId path = 0;            // One of the paths that end in the frame's function.
  // If not 0, the frame stands for this many siblings that were left out, and has no function.
  std::uint32_t merged = 0;
  FlameWeight total = {};
  FlameWeight self = {};  // Of the stacks that end here.
};

// Bottom-up, the roots are the functions that spent the weight, and children are callers.
enum class FlameDirection : std::uint8_t { top_down, bottom_up };

inline constexpr std::uint32_t kDeepestFlame = 200;

// The `limit` widest frames, the widest first, and then the merged ones. Merging loses no weight.
std::vector<FlameFrame> flame_graph(std::span<const FlamePath> paths, FlameDirection direction,
                                    std::size_t limit);

}  // namespace stint
