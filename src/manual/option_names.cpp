#include "manual/option_names.h"

#include <absl/strings/str_split.h>

namespace stint::manual {

std::vector<std::string> spellings(const cli::Option& option) {
  return absl::StrSplit(option.names, ',');
}

bool is_positional(const cli::Option& option) { return !option.names.starts_with('-'); }

bool takes_value(const cli::Option& option) {
  return !std::holds_alternative<bool*>(option.target);
}

}  // namespace stint::manual
