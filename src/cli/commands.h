#pragma once

#include <vector>

#include "cli/command.h"

namespace stint::cli {

inline constexpr const char* kSummary =
    "Profile C and C++ programs: exact call counts, true times and the heap";
inline constexpr const char* kFirstSteps =
    "stint cc g++ -O2 -g app.cpp -o app\n  stint run -- ./app\n  stint view app.stint";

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
  return {cc_command(),     run_command(),      report_command(),   heap_command(),
          view_command(),   diff_command(),     merge_command(),    replay_command(),
          export_command(), snapshot_command(), pause_command(),    resume_command(),
          reset_command(),  resolve_command(),  calibrate_command()};
}

}  // namespace stint::cli
