#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/flame.h"
#include "report/html/page.h"

namespace stint {

// One of the trees that the reader of a flame graph chooses from.
struct FlameChoice {
  std::string title;
  std::string unit;    // As for Page::histogram_field().
  double divisor = 1;  // Turns a weight into the unit.
  std::size_t frames = 0;
  std::vector<FlamePath> paths = {};
  std::function<std::uint32_t(std::uint32_t function)> name = {};
  // Whether a frame's width is in doubt, or in a comparison, whether its change is more than noise.
  // `innermost` is the path of the frame itself, or of its root if the graph is bottom-up.
  std::function<bool(const FlameFrame&, NodeId innermost, FlameDirection)> flagged = {};
  // The calls and the margin of a path, as a phrase.
  std::function<std::string(NodeId path)> remark = {};
  bool compares = false;
};

// Builds each choice in turn, so that only one tree is held at a time.
void write_flame_block(Page& page, std::string_view title,
                       const std::vector<std::function<FlameChoice()>>& choices);

}  // namespace stint
