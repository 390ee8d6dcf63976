// From what the user typed to an enumeration.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.h"

namespace stint::cli {

// `names` are in the order of the enumeration, and hold `name`.
template <typename Enumeration>
Enumeration named_choice(const auto& names, const std::string& name) {
  return static_cast<Enumeration>(std::ranges::find(names, name) - names.begin());
}

// The value whose flag is set, or else `usual`. Throws `conflict` if several are set.
template <typename Value>
Value flagged_choice(Value usual, std::initializer_list<std::pair<bool, Value>> flags,
                     std::string_view conflict) {
  bool chosen = false;
  for (const auto& [is_set, value] : flags) {
    if (!is_set) continue;
    if (std::exchange(chosen, true)) throw Error("{}", conflict);
    usual = value;
  }
  return usual;
}

}  // namespace stint::cli
