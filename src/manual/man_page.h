#pragma once

#include <span>

#include "cli/command.h"
#include "support/output_file.h"

namespace stint::manual {

// stint(1), which lists the commands.
void write_overview_page(std::span<const cli::Command> commands, OutputFile& out);
// stint-NAME(1).
void write_command_page(const cli::Command& command, OutputFile& out);

}  // namespace stint::manual
