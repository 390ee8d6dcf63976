#include "store/raw_durations.h"

#include <absl/container/flat_hash_map.h>

namespace stint {

void Durations::make_room_for(unsigned bucket) {
  if (calls.empty()) first_bucket = bucket;
  if (bucket >= first_bucket) return calls.resize(bucket - first_bucket + 1);
  calls.insert(calls.begin(), std::exchange(first_bucket, bucket) - bucket, 0);
}

Latency Durations::latency(const std::function<Cost(raw::Ticks)>& in_ns) const {
  Latency result;
  if (minimum > maximum) return result;
  Cost lowest = result.minimum;
  Cost highest = result.maximum;
  for_each_bucket([&](unsigned bucket, std::uint64_t count) {
    const Cost middle = in_ns(std::clamp(raw::middle_of_bucket(bucket), minimum, maximum));
    result.add(middle, count);
    lowest = std::min(lowest, bucket == raw::bucket_of(minimum) ? in_ns(minimum) : middle);
    highest = bucket == raw::bucket_of(maximum) ? in_ns(maximum) : middle;
  });
  result.minimum = lowest;
  result.maximum = highest;
  return result;
}

std::vector<std::pair<raw::Ref, Durations>> durations_by_site(const RawImage& image,
                                                              raw::Ref thread) {
  constexpr unsigned kBuckets = raw::kBucketsPerHistogram * raw::kHistogramsPerSite;
  absl::flat_hash_map<raw::Ref, Durations> earlier_calls;
  image.for_each<raw::Histogram>(raw::BlockKind::histograms, thread,
                                 [&](raw::Ref, const raw::Histogram& histogram) {
                                   if (histogram.first_bucket > kBuckets - histogram.calls.size())
                                     return;
                                   Durations& durations = earlier_calls[histogram.site];
                                   auto bucket = static_cast<unsigned>(histogram.first_bucket);
                                   for (const std::uint64_t calls : histogram.calls) {
                                     if (calls != 0) durations.calls_in(bucket) += calls;
                                     ++bucket;
                                   }
                                 });
  std::vector<std::pair<raw::Ref, Durations>> sites;
  image.for_each<raw::Site>(
      raw::BlockKind::sites, thread, [&](raw::Ref ref, const raw::Site& site) {
        if (site.latest_call == 0) return;
        Durations& durations = sites.emplace_back(ref, Durations{}).second;
        if (const auto earlier = earlier_calls.find(ref); earlier != earlier_calls.end()) {
          durations = earlier->second;
        }
        durations.minimum = site.minimum;
        durations.maximum = site.maximum;
        durations.add(site.latest_call - 1);
        durations.for_each_bucket([&](unsigned bucket, std::uint64_t calls) {
          // A call that was moving into its histogram may have been seen twice.
          durations.calls_in(bucket) = std::min(
              calls, image.baseline().adjust(Baseline::bucket_address(ref, bucket), calls));
        });
      });
  return sites;
}

}  // namespace stint
