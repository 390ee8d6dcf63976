#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace stint {

// Moves the digits at the front of `text` to the end of `value`, and returns how many there were.
// The caller must see to overflow, which takes over 19 digits.
[[gnu::always_inline]] inline std::size_t take_digits(std::string_view& text,
                                                      std::uint64_t& value) {
  std::size_t count = 0;
  // Timestamps are long, so the first eight go at once: as pairs, then fours, then the whole.
  if (std::uint64_t eight = 0; text.size() >= sizeof eight) {
    std::memcpy(&eight, text.data(), sizeof eight);
    eight ^= 0x3030303030303030;
    if (((eight | (eight + 0x7676767676767676)) & 0x8080808080808080) == 0) {
      eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ff;
      eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffff;
      value = value * 100'000'000 + ((eight * 10'000 + (eight >> 32)) & 0xffffffff);
      count = sizeof eight;
    }
  }
  for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
    value = value * 10 + static_cast<unsigned>(text[count] - '0');
  }
  text.remove_prefix(count);
  return count;
}

// A decimal number, held exactly: a double would lose the nanoseconds of a time since 1970.
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;  // The value is digits * 10^exponent.

  // Reads the whole of a text such as "-12", "0.25" or "1.5e3", to 18 significant digits or more.
  static std::optional<Decimal> parse(std::string_view text);

  // The value times 10^decimals, rounded to the nearest whole number. Empty if that overflows.
  std::optional<std::int64_t> scaled(int decimals) const;
};

// Decimal::parse() and then scaled().
bool parse_scaled(std::string_view text, int decimals, std::int64_t& result);

}  // namespace stint
