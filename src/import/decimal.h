#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace stint {

// Reads eight digits at once: as pairs, then fours, then the whole. False if any is not a digit.
[[gnu::always_inline]] inline bool read_eight_digits(const char* text, std::uint64_t& value) {
  std::memcpy(&value, text, sizeof value);
  value ^= 0x3030303030303030;
  if (((value | (value + 0x7676767676767676)) & 0x8080808080808080) != 0) return false;
  value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ff;
  value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffff;
  value = (value * 10'000 + (value >> 32)) & 0xffffffff;
  return true;
}

// Moves the digits at the front of `text` to the end of `value`, and returns how many there were.
// The caller must see to overflow, which takes over 19 digits.
[[gnu::always_inline]] inline std::size_t take_digits(std::string_view& text,
                                                      std::uint64_t& value) {
  std::size_t count = 0;
  if (std::uint64_t eight = 0; text.size() >= 8 && read_eight_digits(text.data(), eight)) {
    value = value * 100'000'000 + eight;
    count = 8;
  }
  for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) {
    value = value * 10 + static_cast<unsigned>(text[count] - '0');
  }
  text.remove_prefix(count);
  return count;
}

template <typename Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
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
