// The clock that a recording's ticks come from, read alike by the runtime and the tool.
#pragma once

#include <ctime>

#include "format/raw.h"

namespace stint::raw {

inline constexpr std::uint64_t kNsPerSecond = 1'000'000'000;

#if defined(__x86_64__)

inline constexpr const char* kCycleCounterName = "tsc";

[[gnu::always_inline]] inline Ticks read_cycle_counter() { return __builtin_ia32_rdtsc(); }

// Keeps a reading of the counter in order with the instructions on the other side.
[[gnu::always_inline]] inline void clock_barrier() { asm volatile("lfence" ::: "memory"); }

#else

inline constexpr const char* kCycleCounterName = "cntvct";

[[gnu::always_inline]] inline std::uint64_t counter_frequency() {
  std::uint64_t hertz = 0;
  asm("mrs %0, cntfrq_el0" : "=r"(hertz));
  return hertz;
}

// Arm's counter may run at only 25 MHz. It is scaled to between 1 and 2 GHz, since a hook's mean
// cost is kept in whole ticks.
[[gnu::always_inline]] inline Ticks read_cycle_counter() {
  Ticks count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count << (__builtin_clzll(counter_frequency()) - 33);
}

[[gnu::always_inline]] inline void clock_barrier() { asm volatile("dsb ishld; isb" ::: "memory"); }

#endif

// Waits for the instructions before it, so that times agree with what threads saw of each other.
[[gnu::always_inline]] inline Ticks read_cycle_counter_in_order() {
  clock_barrier();
  return read_cycle_counter();
}

// Keeps later loads from running ahead of a reading.
inline void finish_reading_clock() { clock_barrier(); }

constexpr std::uint64_t nanoseconds(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_sec) * kNsPerSecond + time.tv_nsec;
}

// Exact in whole numbers, as the runtime may not touch floating-point registers.
constexpr Ticks ticks_from_ns(std::uint64_t ns, std::uint64_t ticks_per_second) {
  return ns / kNsPerSecond * ticks_per_second + ns % kNsPerSecond * ticks_per_second / kNsPerSecond;
}

}  // namespace stint::raw
