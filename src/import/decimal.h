#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stint {

// A decimal number, held exactly: a double would lose the nanoseconds of a time since 1970.
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;  // The value is digits * 10^exponent.

  // Reads the whole of a text such as "-12", "0.25" or "1.5e3", to 18 significant digits or more.
  static std::optional<Decimal> parse(std::string_view text);

  // The value times 10^decimals, rounded to the nearest whole number. Empty if that overflows.
  std::optional<std::int64_t> scaled(int decimals) const;
};

}  // namespace stint
