#pragma once

#include <functional>
#include <optional>
#include <string>

#include "format/raw.h"
#include "model/profile.h"
#include "record/process.h"
#include "record/timeline/options.h"

namespace stint {

struct RecordOptions {
  Words command;
  // Where the file goes; %p gives each process its own. Empty picks a new name in the current
  // folder, and no value writes no file.
  std::optional<std::string> output;
  bool heap = false;
  bool heap_without_stacks = false;
  bool time_all = false;
  bool cpu_clock = false;
  bool monotonic_clock = false;
  raw::Sampling sampling = raw::Sampling::automatic;
  TimelineOptions timeline;
  // Called in the collector's process before a profile is written.
  std::function<void(Profile&)> filter;
  // Called in the collector's process once the program has ended, with the files that it wrote.
  std::function<void(const Profile&, const Words& paths)> on_finished;
};

}  // namespace stint
