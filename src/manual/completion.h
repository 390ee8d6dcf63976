#pragma once

#include <span>

#include "cli/command.h"
#include "support/output_file.h"

namespace stint::manual {

// A script for the bash-completion package.
void write_bash_completion(std::span<const cli::Command> commands, OutputFile& out);

}  // namespace stint::manual
