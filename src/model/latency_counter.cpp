#include "model/latency_counter.h"

#include <algorithm>
#include <utility>

namespace stint {

Cost LatencyCounter::shortest_in(std::size_t bucket) {
  const std::size_t dropped = std::max<std::size_t>(bucket >> kOctaveBits, 1) - 1;
  return static_cast<Cost>(bucket - (dropped << kOctaveBits)) << dropped;
}

// An octave at a time, so that it seldom allocates.
void LatencyCounter::widen(Cost duration) {
  carried_.minimum = std::min(carried_.minimum, duration);
  carried_.maximum = std::max(carried_.maximum, duration);
  const std::size_t first = bucket_of(carried_.minimum) >> kOctaveBits << kOctaveBits;
  const std::size_t end = ((bucket_of(carried_.maximum) >> kOctaveBits) + 1) << kOctaveBits;
  if (end - first == counts_.size()) return;
  std::vector<std::uint8_t> counts(end - first);
  if (!counts_.empty()) std::ranges::copy(counts_, &counts[first_bucket_ - first]);
  counts_ = std::move(counts);
  first_bucket_ = first;
}

Latency LatencyCounter::finish() && {
  const std::vector<std::uint8_t> counts = std::move(counts_);
  Latency latency;
  latency.buckets.reserve(counts.size() - std::ranges::count(counts, 0));
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] == 0) continue;
    latency.add(std::max(shortest_in(first_bucket_ + at), carried_.minimum), counts[at]);
  }
  latency.add(carried_);
  return latency;
}

}  // namespace stint
