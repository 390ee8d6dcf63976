#include "analysis/log_histogram.h"

#include <algorithm>
#include <cmath>

namespace stint {

LogHistogram latency_histogram(const Latency& latency, std::size_t bins) {
  const double low = std::max(static_cast<double>(latency.minimum), 1.0);
  // Over a narrower range, bins would be finer than the buckets that fill them.
  const double high = std::max(static_cast<double>(latency.maximum), 2 * low);
  LogHistogram histogram{low, high, std::vector<std::uint64_t>(bins)};
  for (const Latency::Bucket& bucket : latency.buckets) {
    const double duration = std::clamp(static_cast<double>(bucket.duration), low, high);
    const double place = std::log(duration / low) / std::log(high / low);
    const auto bin = static_cast<std::size_t>(place * static_cast<double>(bins));
    histogram.counts[std::min(bin, bins - 1)] += bucket.calls;
  }
  return histogram;
}

LogHistogram size_class_histogram(const Heap& heap) {
  constexpr double kHalfOfFirstClass = 8;
  std::vector<std::uint64_t> counts;
  for (const HeapCalls& calls : heap.calls) {
    for (const SizeCount& size : calls.sizes) {
      const std::size_t bin = size_class(size.size);
      counts.resize(std::max(counts.size(), bin + 1));
      counts[bin] += size.count;
    }
  }
  const double high = std::ldexp(kHalfOfFirstClass, static_cast<int>(counts.size()));
  return {kHalfOfFirstClass, high, std::move(counts)};
}

}  // namespace stint
