#pragma once

#include <vector>

#include "cli/command.h"

namespace stint::cli {

inline constexpr const char* kSummary =
    "Profile C and C++ programs: exact call counts, true times and the heap.";

Command cc_command();
Command run_command();
Command calibrate_command();
Command report_command();
Command view_command();
Command diff_command();
Command merge_command();
Command resolve_command();
Command heap_command();
Command replay_command();
Command snapshot_command();
Command pause_command();
Command resume_command();
Command reset_command();
Command export_command();

// In the order that --help lists them.
inline std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(cc_command());
  commands.push_back(run_command());
  commands.push_back(report_command());
  commands.push_back(view_command());
  commands.push_back(diff_command());
  commands.push_back(merge_command());
  commands.push_back(resolve_command());
  commands.push_back(heap_command());
  commands.push_back(replay_command());
  commands.push_back(export_command());
  commands.push_back(snapshot_command());
  commands.push_back(pause_command());
  commands.push_back(resume_command());
  commands.push_back(reset_command());
  commands.push_back(calibrate_command());
  return commands;
}

}  // namespace stint::cli
