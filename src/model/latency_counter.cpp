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
  // Every bucket is written, and the next overwrites an empty one: which are empty is
  // unpredictable.
  latency.buckets.resize(counts.size() - std::ranges::count(counts, 0) + 1);
  std::size_t filled = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    latency.buckets[filled] = {Latency::bucket_middle(shortest_in(first_bucket_ + at)), counts[at]};
    filled += counts[at] != 0 ? 1 : 0;
  }
  latency.buckets.pop_back();
  latency.add(carried_);
  return latency;
}

}  // namespace stint
