#pragma once

#include <vector>

#include "cli/command.h"

namespace stint::cli {

inline constexpr const char* kSummary =
    "Profile C and C++ programs: exact call counts, true times and the heap.";

// In the order that --help lists them.
inline std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace stint::cli
