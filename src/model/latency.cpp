#include "model/latency.h"

#include <algorithm>

namespace stint {
namespace {

void add_to_bucket(std::vector<Latency::Bucket>& buckets, Latency::Bucket added) {
  if (buckets.empty() || buckets.back().duration < added.duration) return buckets.push_back(added);
  const auto at = std::ranges::lower_bound(buckets, added.duration, {}, &Latency::Bucket::duration);
  if (at != buckets.end() && at->duration == added.duration) {
    at->calls += added.calls;
  } else {
    buckets.insert(at, added);
  }
}

}  // namespace

void Latency::add(Cost duration, std::uint64_t calls) {
  minimum = std::min(minimum, duration);
  maximum = std::max(maximum, duration);
  add_to_bucket(buckets, {bucket_middle(duration), calls});
}

void Latency::add(const Latency& other) {
  minimum = std::min(minimum, other.minimum);
  maximum = std::max(maximum, other.maximum);
  const auto own = static_cast<std::ptrdiff_t>(buckets.size());
  // Both are in order, so one pass adds those that they share. The rest are merged in after it.
  std::ptrdiff_t at = 0;
  for (const Bucket& bucket : other.buckets) {
    while (at < own && buckets[at].duration < bucket.duration) ++at;
    if (at < own && buckets[at].duration == bucket.duration) {
      buckets[at].calls += bucket.calls;
    } else {
      buckets.push_back(bucket);
    }
  }
  std::ranges::inplace_merge(buckets, buckets.begin() + own, {}, &Bucket::duration);
}

std::uint64_t Latency::calls() const {
  std::uint64_t sum = 0;
  for (const Bucket& bucket : buckets) sum += bucket.calls;
  return sum;
}

Cost Latency::percentile(double fraction) const {
  const double wanted = fraction * static_cast<double>(calls());
  std::uint64_t seen = 0;
  for (const Bucket& bucket : buckets) {
    seen += bucket.calls;
    if (static_cast<double>(seen) >= wanted) {
      return std::min(std::max(bucket.duration, minimum), maximum);
    }
  }
  return maximum;
}

}  // namespace stint
