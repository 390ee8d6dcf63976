// The one place where a FILE is opened and recognised. Every command reads through it.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "model/profile.h"

namespace stint::cli {

struct InputOptions {
  std::string format = "auto";
  std::string from;  // A time with its unit, as the user typed it; empty for the start.
  std::string to;
  std::vector<std::string> only_events;
};

// The options that say how to read FILE. They point into `options`.
std::vector<Option> input_options(InputOptions& options);

// Reads a recording or another tool's trace; "-" is standard input. Throws Error if nothing in it
// is usable. What was lost or repaired is in Profile::warnings.
Profile load_profile(const std::string& path, const InputOptions& options);

}  // namespace stint::cli
