// The options of `stint run` that keep events and control the recording.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "record/timeline/options.h"

namespace stint::cli {

// As they were typed.
struct TimelineSettings {
  bool timeline = false;
  std::string keep_last;
  std::string save_when;
  std::string slower_than;
  std::string save_interval = "10s";
  bool paused = false;
};

std::vector<Option> timeline_options(TimelineSettings& settings);

// Throws if they make no sense.
TimelineOptions parse_timeline_settings(const TimelineSettings& settings);

}  // namespace stint::cli
