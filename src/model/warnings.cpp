#include "model/warnings.h"

#include <algorithm>

namespace stint {

void add_warning(std::vector<Warning>& warnings, std::string_view kind, std::uint64_t count,
                 std::string_view message) {
  if (count == 0) return;
  const auto known = std::ranges::find(warnings, kind, &Warning::kind);
  if (known != warnings.end()) {
    known->count += count;
  } else {
    warnings.push_back({std::string(kind), count, std::string(message)});
  }
}

void add_unseen_warnings(std::vector<Warning>& warnings, const std::vector<Warning>& more) {
  for (const Warning& warning : more) {
    if (std::ranges::count(warnings, warning.kind, &Warning::kind) == 0)
      warnings.push_back(warning);
  }
}

}  // namespace stint
