#pragma once

#include <cstdint>

namespace stint {

// An amount in the profile's unit. Whole numbers keep sums exact and merging associative.
using Cost = std::int64_t;

enum class Unit : std::uint8_t { ns, ticks, samples };

}  // namespace stint
