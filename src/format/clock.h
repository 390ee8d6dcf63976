// The clock that a recording's ticks come from, read alike by the runtime and the tool.
#pragma once

#include <ctime>

#include "format/raw.h"

namespace stint::raw {

inline constexpr std::uint64_t kNsPerSecond = 1'000'000'000;

[[gnu::always_inline]] inline Ticks read_cycle_counter() { return __builtin_ia32_rdtsc(); }

// Waits for the instructions before it, so that times agree with what threads saw of each other.
[[gnu::always_inline]] inline Ticks read_cycle_counter_in_order() {
  asm volatile("lfence" ::: "memory");
  return read_cycle_counter();
}

// Keeps later loads from running ahead of a reading.
inline void finish_reading_clock() { asm volatile("lfence" ::: "memory"); }

constexpr std::uint64_t nanoseconds(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_sec) * kNsPerSecond + time.tv_nsec;
}

// Exact in whole numbers, as the runtime may not touch floating-point registers.
constexpr Ticks ticks_from_ns(std::uint64_t ns, std::uint64_t ticks_per_second) {
  return ns / kNsPerSecond * ticks_per_second + ns % kNsPerSecond * ticks_per_second / kNsPerSecond;
}

}  // namespace stint::raw
