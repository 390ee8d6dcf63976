#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "model/cost.h"

namespace stint {

// The durations of single calls: exact extremes, and a histogram with buckets under 1.6% wide.
struct Latency {
  static constexpr int kSignificantBits = 7;  // Of a duration; they choose its bucket.

  struct Bucket {
    Cost duration = 0;  // The middle of the bucket.
    std::uint64_t calls = 0;
    bool operator==(const Bucket&) const = default;
  };

  Cost minimum = std::numeric_limits<Cost>::max();
  Cost maximum = 0;
  std::vector<Bucket> buckets;  // Ascending; none is empty.

  static Cost bucket_middle(Cost duration) {
    const auto width = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(duration)));
    const int dropped = width - kSignificantBits;
    if (dropped <= 0) return duration;
    return (duration >> dropped << dropped) | Cost{1} << (dropped - 1);
  }

  void add(Cost duration, std::uint64_t calls = 1);
  void add(const Latency& other);
  std::uint64_t calls() const;
  // The duration that `fraction` of the calls do not exceed. Needs at least one call.
  Cost percentile(double fraction) const;

  bool operator==(const Latency&) const = default;
};

}  // namespace stint
