#pragma once

#include <optional>
#include <string_view>

#include "model/cost.h"

namespace stint::cli {

struct TypedTime {
  Cost amount;
  std::optional<Unit> unit;  // Zero needs none.
};

// A number with its unit: ns, us, ms, s, min, h or ticks.
std::optional<TypedTime> parse_typed_time(std::string_view text);

}  // namespace stint::cli
