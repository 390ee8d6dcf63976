#pragma once

#include <vector>

#include "cli/command.h"

namespace stint::cli {

// In the order that --help lists them.
inline std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace stint::cli
