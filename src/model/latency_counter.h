#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/latency.h"

namespace stint {

// Builds many latency histograms at once, from very many calls. Searching a Latency for each call
// would miss the cache several times, so calls are first counted in bytes, a page to each octave.
class LatencyCounter {
 public:
  struct Call {
    std::uint32_t series;
    Cost duration;
  };

  std::uint32_t add_series() {
    latencies_.emplace_back();
    return static_cast<std::uint32_t>(latencies_.size() - 1);
  }
  void add(std::span<const Call> calls);
  // By series.
  std::vector<Latency> finish() &&;

 private:
  static constexpr int kPageBits = Latency::kSignificantBits - 1;

  std::vector<Latency> latencies_;
  absl::flat_hash_map<std::uint64_t, std::array<std::uint8_t, 1 << kPageBits>> pages_;
};

}  // namespace stint
