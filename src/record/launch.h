// Runs a program under the runtime.
#pragma once

#include <cstdint>
#include <string>

#include "record/options.h"

namespace stint {

inline constexpr int kRecorderFailed = 125;

struct ChildEnd {
  int status = 0;            // As a shell would show it.
  bool interrupted = false;  // It died of a signal, or was sent one that asks it to stop.
};

// The launcher keeps its inherited descriptors only for the sake of later runs.
enum class LaterRuns : std::uint8_t { none, some };

// Runs the command as a child, and returns once its file is written.
ChildEnd record_child(const RecordOptions& options, LaterRuns later_runs = LaterRuns::none);

// Runs the command in this very process, for a program that asked to be recorded. It runs even if
// it cannot be recorded. Returns only if `executable` cannot be run.
int record_in_place(const std::string& executable, const RecordOptions& options);

// The same, where recording has failed.
int run_unrecorded(const std::string& executable, const Words& command);

}  // namespace stint
