// What `stint view` and `stint report --format html` share.
#pragma once

#include <optional>

#include "cli/input.h"
#include "model/trace.h"
#include "report/html/report.h"

namespace stint::cli {

// Call it before any filter renumbers the profile's threads.
inline std::optional<TimelineSketch> sketch_of(Input& input, const SketchChoice& choice = {}) {
  if (!input.has_events()) return std::nullopt;
  return sketch_timeline(
      input.profile(), [&](EventConsumer& consumer) { input.trace().stream(consumer); }, choice);
}

}  // namespace stint::cli
