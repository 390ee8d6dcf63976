#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace stint::manual {

// "-o,--output" gives both spellings.
std::vector<std::string> spellings(const cli::Option& option);
bool is_positional(const cli::Option& option);
bool takes_value(const cli::Option& option);

}  // namespace stint::manual
