#include "report/html/flame_block.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace stint {
namespace {

// Returns whether any frames were merged.
bool write_flame_frames(Page& page, const FlameChoice& choice, FlameDirection direction) {
  const bool top_down = direction == FlameDirection::top_down;
  const auto frames = flame_graph(choice.paths, direction, page.limit(choice.frames));
  std::vector<NodeId> innermost;
  innermost.reserve(frames.size());
  for (const FlameFrame& frame : frames) {
    const bool is_own = top_down || frame.parent == kNoParent;
    innermost.push_back(is_own ? frame.path : innermost[frame.parent]);
  }
  using Frame = const FlameFrame&;
  const auto weights = [&](const char* key, FlameWeight FlameFrame::*of,
                           double FlameWeight::*part) {
    page.array_field(key, frames, [&](Frame frame) { return frame.*of.*part; });
  };
  page.json().key(top_down ? "topDown" : "bottomUp").begin_object();
  page.array_field("parents", frames,
                   [](Frame frame) { return static_cast<std::int32_t>(frame.parent); });
  page.array_field("names", frames, [&](Frame frame) {
    return frame.merged > 0 ? -std::int64_t{frame.merged}
                            : choice.name(choice.paths[frame.path].function);
  });
  weights("totals", &FlameFrame::total, &FlameWeight::amount);
  weights("selves", &FlameFrame::self, &FlameWeight::amount);
  weights("waiting", &FlameFrame::total, &FlameWeight::waiting);
  if (choice.compares) weights("before", &FlameFrame::total, &FlameWeight::before);
  page.array_field("flags", frames, [&](Frame frame) {
    const NodeId path = innermost[&frame - frames.data()];
    return frame.merged == 0 && choice.flagged && choice.flagged(frame, path, direction) ? 1 : 0;
  });
  if (top_down && choice.remark) {
    page.array_field("remarks", frames, [&](Frame frame) {
      return frame.merged > 0 ? std::string() : choice.remark(frame.path);
    });
  }
  page.json().end_object();
  return !frames.empty() && frames.back().merged > 0;
}

}  // namespace

void write_flame_block(Page& page, std::string_view title,
                       const std::vector<std::function<FlameChoice()>>& choices) {
  std::size_t kept = 0;
  page.block("flame", title, [&] {
    JsonWriter& json = page.json().key("choices").begin_array();
    for (const auto& make : choices) {
      const FlameChoice choice = make();
      json.begin_object().field("title", choice.title).field("unit", choice.unit);
      json.field("divisor", choice.divisor);
      for (const auto direction : {FlameDirection::top_down, FlameDirection::bottom_up}) {
        if (write_flame_frames(page, choice, direction)) {
          kept = std::max(kept, page.limit(choice.frames));
        }
      }
      json.end_object();
    }
    json.end_array();
  });
  if (kept == 0) return;
  page.note(fmt::format(
      "A flame graph keeps at most its {} widest frames and {} levels. The rest are merged into "
      "grey frames, so every width is still true.",
      readable_count(kept), kDeepestFlame));
}

}  // namespace stint
