#pragma once

#include <vector>

#include "analysis/filter.h"
#include "cli/command.h"

namespace stint::cli {

// The options point into `to`.
inline std::vector<Option> exclusion_options(Exclusions& to) {
  return {
      {"--exclude", &to.functions, "Charge these functions to their callers", "PATTERN"},
      {"--exclude-file", &to.files, "Likewise, the functions of a source file", "PATTERN"},
      {"--exclude-library", &to.libraries, "Likewise, the functions of a library", "PATTERN"},
      {"--hide-libraries", &to.system_code,
       "Likewise, system libraries and headers; callbacks stay"},
  };
}

}  // namespace stint::cli
