#pragma once

#include <algorithm>
#include <cstdint>

#include "format/clock.h"
#include "model/cost.h"

namespace stint {

// Between a recording's ticks and nanoseconds from its start. Order is kept.
class TickScale {
 public:
  TickScale(raw::Ticks start, std::uint64_t ticks_per_second)
      : start_(start),
        factor_(
            static_cast<std::uint64_t>((Wide{raw::kNsPerSecond} << kShift) / ticks_per_second)) {}

  // Damaged figures are held to a range in which sums cannot overflow.
  Cost ns(raw::Ticks ticks) const {
    return static_cast<Cost>(std::min<Wide>(Wide{ticks} * factor_ >> kShift, kLongest));
  }
  Cost since_start(raw::Ticks time) const { return ns(time - std::min(time, start_)); }

  // The first tick at or after this time from the start.
  raw::Ticks tick_at(Cost time) const {
    const Wide ticks = ((static_cast<Wide>(time) << kShift) + factor_ - 1) / factor_;
    return static_cast<raw::Ticks>(std::min<Wide>(start_ + ticks, ~raw::Ticks{0}));
  }

 private:
  using Wide = __uint128_t;
  static constexpr int kShift = 48;
  static constexpr Wide kLongest = 100'000'000'000'000'000;

  raw::Ticks start_;
  std::uint64_t factor_;
};

}  // namespace stint
