#include "cli/typed_time.h"

#include <array>

#include "import/decimal.h"

namespace stint::cli {

std::optional<TypedTime> parse_typed_time(std::string_view text) {
  struct Suffix {
    std::string_view text;
    Unit unit;
    int decimals;
    Cost factor = 1;
  };
  constexpr auto kSuffixes = std::to_array<Suffix>({{"ticks", Unit::ticks, 0},
                                                    {"ns", Unit::ns, 0},
                                                    {"us", Unit::ns, 3},
                                                    {"µs", Unit::ns, 3},
                                                    {"ms", Unit::ns, 6},
                                                    {"s", Unit::ns, 9},
                                                    {"min", Unit::ns, 9, 60},
                                                    {"h", Unit::ns, 9, 3600}});
  if (text == "0") return TypedTime{0, {}};
  for (const Suffix& suffix : kSuffixes) {
    if (!text.ends_with(suffix.text)) continue;
    Cost amount = 0;
    if (!parse_scaled(text.substr(0, text.size() - suffix.text.size()), suffix.decimals, amount) ||
        amount < 0 || __builtin_mul_overflow(amount, suffix.factor, &amount))
      break;
    return TypedTime{amount, amount == 0 ? std::nullopt : std::optional(suffix.unit)};
  }
  return std::nullopt;
}

}  // namespace stint::cli
