#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "model/latency.h"
#include "store/raw_image.h"

namespace stint {

// The durations of single calls, in ticks.
struct Durations {
  // After a pause or reset, these may belong to calls that are left out.
  raw::Ticks minimum = ~raw::Ticks{0};
  raw::Ticks maximum = 0;
  unsigned first_bucket = 0;
  std::vector<std::uint64_t> calls = {};  // By raw::bucket_of, from `first_bucket` on.

  void add(raw::Ticks duration) {
    minimum = std::min(minimum, duration);
    maximum = std::max(maximum, duration);
    ++calls_in(raw::bucket_of(duration));
  }

  std::uint64_t& calls_in(unsigned bucket) {
    if (bucket - first_bucket >= calls.size()) [[unlikely]]
      make_room_for(bucket);
    return calls[bucket - first_bucket];
  }

  // Calls `visit(bucket, calls)` for each that has calls, in ascending order.
  void for_each_bucket(auto visit) const {
    for (unsigned index = 0; index < calls.size(); ++index) {
      if (calls[index] != 0) visit(first_bucket + index, calls[index]);
    }
  }

  Latency latency(const std::function<Cost(raw::Ticks)>& in_ns) const;

 private:
  void make_room_for(unsigned bucket);
};

std::vector<std::pair<raw::Ref, Durations>> durations_by_site(const RawImage& image,
                                                              raw::Ref thread);

}  // namespace stint
