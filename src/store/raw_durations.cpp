#include "store/raw_durations.h"

namespace stint {

Latency Durations::latency(const std::function<Cost(raw::Ticks)>& in_ns) const {
  Latency result;
  if (minimum > maximum) return result;
  Cost lowest = result.minimum;
  Cost highest = result.maximum;
  for (unsigned bucket = 0; bucket < calls.size(); ++bucket) {
    if (calls[bucket] == 0) continue;
    const Cost middle = in_ns(std::clamp(raw::middle_of_bucket(bucket), minimum, maximum));
    result.add(middle, calls[bucket]);
    lowest = std::min(lowest, bucket == raw::bucket_of(minimum) ? in_ns(minimum) : middle);
    highest = bucket == raw::bucket_of(maximum) ? in_ns(maximum) : middle;
  }
  result.minimum = lowest;
  result.maximum = highest;
  return result;
}

std::map<raw::Ref, Durations> durations_by_site(const RawImage& image, raw::Ref thread) {
  constexpr unsigned kBuckets = raw::kBucketsPerHistogram * raw::kHistogramsPerSite;
  std::map<raw::Ref, Durations> sites;
  image.for_each<raw::Site>(raw::BlockKind::sites, thread,
                            [&](raw::Ref ref, const raw::Site& site) {
                              if (site.latest_call == 0) return;
                              Durations& durations = sites[ref] = {site.minimum, site.maximum, {}};
                              durations.add(site.latest_call - 1);
                            });
  image.for_each<raw::Histogram>(
      raw::BlockKind::histograms, thread, [&](raw::Ref, const raw::Histogram& histogram) {
        const auto site = sites.find(histogram.site);
        if (site == sites.end() || histogram.first_bucket > kBuckets - histogram.calls.size())
          return;
        auto bucket = static_cast<unsigned>(histogram.first_bucket);
        for (const std::uint64_t calls : histogram.calls) site->second.calls_in(bucket++) += calls;
      });
  for (auto& [site, durations] : sites) {
    for (unsigned bucket = 0; bucket < durations.calls.size(); ++bucket) {
      std::uint64_t& calls = durations.calls[bucket];
      if (calls == 0) continue;
      // A call that was moving into its histogram may have been seen twice.
      calls =
          std::min(calls, image.baseline().adjust(Baseline::bucket_address(site, bucket), calls));
    }
  }
  return sites;
}

}  // namespace stint
