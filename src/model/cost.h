#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace stint {

// An amount in the profile's unit. Whole numbers keep sums exact and merging associative.
using Cost = std::int64_t;

enum class Unit : std::uint8_t { ns, ticks, samples };

inline std::string_view name_of(Unit unit) {
  constexpr std::array<std::string_view, 3> kNames = {"ns", "ticks", "samples"};
  return kNames.at(static_cast<std::size_t>(unit));
}

}  // namespace stint
