#include "record/machine_clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>

#include "format/clock.h"

namespace stint {
namespace {

constexpr std::uint64_t kRateIntervalNs = 1'000'000;
constexpr int kPairingAttempts = 16;

#if defined(__x86_64__)
bool has_invariant_cycle_counter() {
  constexpr unsigned kPowerManagementLeaf = 0x80000007;
  constexpr unsigned kInvariantTscBit = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid(kPowerManagementLeaf, &unused, &unused, &unused, &features) != 0 &&
         (features & kInvariantTscBit) != 0;
}

// The kernel withdraws the counter from this list when it sees processors disagree.
bool kernel_offers_cycle_counter() {
  std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  const std::istream_iterator<std::string> end;
  return std::find(std::istream_iterator<std::string>(sources), end, raw::kCycleCounterName) != end;
}
#endif

struct ClockPair {
  raw::Ticks cycles = 0;
  std::uint64_t ns = 0;
};

// The attempt that took least was not interrupted.
ClockPair read_both_clocks() {
  ClockPair best;
  raw::Ticks shortest = std::numeric_limits<raw::Ticks>::max();
  for (int attempt = 0; attempt < kPairingAttempts; ++attempt) {
    const raw::Ticks before = raw::read_cycle_counter();
    const std::uint64_t ns = read_clock(raw::ClockSource::monotonic);
    const raw::Ticks took = raw::read_cycle_counter() - before;
    if (took >= shortest) continue;
    shortest = took;
    best = {before + took / 2, ns};
  }
  return best;
}

std::vector<raw::Ticks> sorted_gaps(raw::ClockSource source, std::size_t count, auto delay) {
  std::vector<raw::Ticks> gaps(count);
  raw::Ticks previous = read_clock(source);
  for (std::size_t index = 0; index < count; ++index) {
    delay(index);
    const raw::Ticks reading = read_clock(source);
    gaps[index] = reading > previous ? reading - previous : 0;
    previous = reading;
  }
  std::ranges::sort(gaps);
  return gaps;
}

}  // namespace

bool can_trust_cycle_counter() {
#if defined(__x86_64__)
  return has_invariant_cycle_counter() && kernel_offers_cycle_counter();
#else
  // Arm's is steady and shared by design, but firmware may fail to state its rate.
  return raw::counter_frequency() >= 1'000'000 && raw::counter_frequency() <= 2'000'000'000;
#endif
}

raw::Ticks read_clock(raw::ClockSource source) {
  if (source == raw::ClockSource::cycle_counter) return raw::read_cycle_counter();
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return raw::nanoseconds(time);
}

std::uint64_t measure_ticks_per_second(raw::ClockSource source) {
  if (source == raw::ClockSource::monotonic) return raw::kNsPerSecond;
  const ClockPair first = read_both_clocks();
  const timespec pause{0, kRateIntervalNs};
  nanosleep(&pause, nullptr);
  const ClockPair second = read_both_clocks();
  return static_cast<std::uint64_t>(static_cast<double>(second.cycles - first.cycles) * 1e9 /
                                    static_cast<double>(second.ns - first.ns));
}

std::vector<raw::Ticks> measure_clock_readings(raw::ClockSource source, std::size_t count) {
  return sorted_gaps(source, count, [](std::size_t) {});
}

// Readings that are ever further apart leave no hole among their gaps, unless the clock does.
raw::Ticks measure_resolution(raw::ClockSource source) {
  constexpr std::size_t kReadings = 2048;
  constexpr std::size_t kLongestDelay = 256;
  const std::vector<raw::Ticks> gaps = sorted_gaps(source, kReadings, [](std::size_t reading) {
    for (std::size_t left = reading * kLongestDelay / kReadings; left > 0; --left) asm volatile("");
  });
  raw::Ticks widest = 1;
  for (std::size_t index = kReadings / 4; index < kReadings * 3 / 4; ++index) {
    widest = std::max(widest, gaps[index + 1] - gaps[index]);
  }
  return widest;
}

}  // namespace stint
