#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "model/latency.h"
#include "store/raw_image.h"

namespace stint {

// The durations of single calls, in ticks.
struct Durations {
  // After a pause or reset, these may belong to calls that are left out.
  raw::Ticks minimum = ~raw::Ticks{0};
  raw::Ticks maximum = 0;
  std::vector<std::uint64_t> calls;  // By raw::bucket_of.

  void add(raw::Ticks duration) {
    minimum = std::min(minimum, duration);
    maximum = std::max(maximum, duration);
    ++calls_in(raw::bucket_of(duration));
  }

  std::uint64_t& calls_in(unsigned bucket) {
    if (bucket >= calls.size()) calls.resize(bucket + 1);
    return calls[bucket];
  }

  Latency latency(const std::function<Cost(raw::Ticks)>& in_ns) const;
};

std::map<raw::Ref, Durations> durations_by_site(const RawImage& image, raw::Ref thread);

}  // namespace stint
