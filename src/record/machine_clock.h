// Chooses the clock for a recording, and measures it.
#pragma once

#include <cstdint>
#include <vector>

#include "format/raw.h"

namespace stint {

// Whether the cycle counter runs at one rate, and alike on all processors.
bool can_trust_cycle_counter();

raw::Ticks read_clock(raw::ClockSource source);

// Takes about a millisecond, and is good to a few parts in 100,000.
std::uint64_t measure_ticks_per_second(raw::ClockSource source);

// The gaps between `count` + 1 readings in a row, in ascending order.
std::vector<raw::Ticks> measure_clock_readings(raw::ClockSource source, std::size_t count);

// Some counters advance in steps of many ticks.
raw::Ticks measure_resolution(raw::ClockSource source);

}  // namespace stint
