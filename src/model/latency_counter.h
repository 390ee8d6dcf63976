#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "model/latency.h"

namespace stint {

// Builds a latency histogram from very many calls. Searching a Latency for each would miss the
// cache several times, so calls are counted in a byte for each bucket between the extremes.
class LatencyCounter {
 public:
  void add(Cost duration) {
    if (duration < carried_.minimum || duration > carried_.maximum) [[unlikely]] {
      widen(duration);
    }
    constexpr std::uint64_t kByteWrapsAt = 256;
    if (++counts_[bucket_of(duration) - first_bucket_] == 0) carried_.add(duration, kByteWrapsAt);
  }

  // Unless it is inlined first, gcc sees no effect in it and drops its calls.
  [[gnu::always_inline]] void prefetch(Cost duration) const {
    const std::size_t place = bucket_of(duration) - first_bucket_;
    if (place < counts_.size()) __builtin_prefetch(&counts_[place]);
  }

  Latency finish() &&;

 private:
  static constexpr int kOctaveBits = Latency::kSignificantBits - 1;

  // Buckets are numbered without gaps, in order of duration.
  static std::size_t bucket_of(Cost duration) {
    const auto bits = static_cast<std::uint64_t>(duration);
    const std::size_t dropped = std::bit_width(bits >> Latency::kSignificantBits);
    return (dropped << kOctaveBits) + (bits >> dropped);
  }
  static Cost shortest_in(std::size_t bucket);
  void widen(Cost duration);

  std::vector<std::uint8_t> counts_;
  std::size_t first_bucket_ = 0;
  Latency carried_;  // The extremes, and the calls that overflowed their byte.
};

}  // namespace stint
