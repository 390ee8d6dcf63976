#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace stint::cli {

// Where a report goes, and in which of its `formats`.
struct OutputOptions {
  std::vector<std::string> formats;
  std::string asked_format = {};
  std::string path = {};

  // The one that was asked for, or else the one that the path's extension names, or else "text".
  std::string format() const;
};

// The options point into `to`.
std::vector<Option> output_options(OutputOptions& to);

}  // namespace stint::cli
