#include "import/decimal.h"

#include <array>
#include <charconv>
#include <cstdlib>

namespace stint {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const bool negative = at != end && *at == '-';
  if (negative) ++at;

  Decimal number;
  bool any_digit = false;
  bool full = false;
  const auto read_digits = [&](int exponent_step) {
    for (; at != end && *at >= '0' && *at <= '9'; ++at) {
      any_digit = true;
      std::int64_t longer = 0;
      full = full || __builtin_mul_overflow(number.digits, 10, &longer) ||
             __builtin_add_overflow(longer, *at - '0', &longer);
      if (!full) number.digits = longer;
      number.exponent += exponent_step + (full ? 1 : 0);
    }
  };
  read_digits(0);
  if (at != end && *at == '.') {
    ++at;
    read_digits(-1);
  }
  if (at != end && (*at == 'e' || *at == 'E')) {
    if (++at != end && *at == '+') ++at;
    std::int16_t exponent = 0;
    const auto parsed = std::from_chars(at, end, exponent);
    if (parsed.ec != std::errc{}) return std::nullopt;
    at = parsed.ptr;
    number.exponent += exponent;
  }
  if (!any_digit || at != end) return std::nullopt;
  if (negative) number.digits = -number.digits;
  return number;
}

std::optional<std::int64_t> Decimal::scaled(int decimals) const {
  const int shift = exponent + decimals;
  if (digits == 0 || shift <= -std::ssize(kPowersOfTen)) return 0;
  if (shift >= std::ssize(kPowersOfTen)) return std::nullopt;
  const std::int64_t power = kPowersOfTen[static_cast<std::size_t>(std::abs(shift))];
  if (shift < 0) return digits / power + digits % power * 2 / power;
  std::int64_t result = 0;
  if (__builtin_mul_overflow(digits, power, &result)) return std::nullopt;
  return result;
}

bool parse_scaled(std::string_view text, int decimals, std::int64_t& result) {
  // Nearly all are plain, and too short to overflow.
  std::string_view rest = text;
  std::uint64_t digits = 0;
  const auto whole = static_cast<int>(take_digits(rest, digits));
  int missing = decimals;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    missing -= static_cast<int>(take_digits(rest, digits));
  }
  if (rest.empty() && whole > 0 && missing >= 0 && whole + decimals <= std::ssize(kPowersOfTen)) {
    return !__builtin_mul_overflow(digits, kPowersOfTen[static_cast<std::size_t>(missing)],
                                   &result);
  }
  const auto number = Decimal::parse(text);
  const auto scaled = number ? number->scaled(decimals) : std::nullopt;
  result = scaled.value_or(0);
  return scaled.has_value();
}

}  // namespace stint
