#include "model/latency_counter.h"

#include <algorithm>
#include <bit>

namespace stint {

// Octave 0 has the durations below one page's size, and each further one starts at twice the last.
void LatencyCounter::add(std::span<const Call> calls) {
  constexpr std::uint64_t kByteWrapsAt = 256;
  for (const auto& [series, duration] : calls) {
    Latency& latency = latencies_[series];
    latency.minimum = std::min(latency.minimum, duration);
    latency.maximum = std::max(latency.maximum, duration);
    const auto octave = std::bit_width(static_cast<std::uint64_t>(duration) >> kPageBits);
    auto& page = pages_[std::uint64_t{series} << 32 | octave];
    const auto bucket = static_cast<std::size_t>(duration >> (octave - (octave > 0 ? 1 : 0)));
    if (++page[bucket % page.size()] == 0) latency.add(duration, kByteWrapsAt);
  }
}

std::vector<Latency> LatencyCounter::finish() && {
  std::vector<std::uint64_t> keys;
  keys.reserve(pages_.size());
  for (const auto& [key, page] : pages_) keys.push_back(key);
  std::ranges::sort(keys);
  for (const std::uint64_t key : keys) {
    Latency& latency = latencies_[key >> 32];
    const auto octave = static_cast<std::uint32_t>(key);
    const auto& page = pages_[key];
    for (std::size_t at = 0; at < page.size(); ++at) {
      if (page[at] == 0) continue;
      const auto lowest = static_cast<Cost>(octave == 0 ? at : (page.size() + at) << (octave - 1));
      latency.add(std::max(lowest, latency.minimum), page[at]);
    }
  }
  return std::move(latencies_);
}

}  // namespace stint
