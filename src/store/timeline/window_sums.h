// Sums one lane's events into the figures that the runtime would have kept for that time alone.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "store/raw_durations.h"
#include "store/timeline/lane_reader.h"
#include "store/timeline/tick_scale.h"

namespace stint {

// A visitor for LaneReader.
class WindowSums {
 public:
  WindowSums(const EventLane& lane, TickScale scale, bool counts_waits);

  [[gnu::always_inline]] void open(std::uint32_t path, raw::Ticks time, Opening opening,
                                   const Detail& /*detail*/) {
    Sums& sums = sums_[path];
    if (opening == Opening::call) ++sums.timed_calls;
    if (opening == Opening::cut) ++sums.cut_calls;
    const raw::Ticks start = opening == Opening::call ? corrected(time) : kUnknown;
    starts_.push_back(start);
  }

  [[gnu::always_inline]] void close(std::uint32_t path, raw::Ticks time, Ending ending) {
    const raw::Ticks start = starts_.back();
    starts_.pop_back();
    Sums& sums = sums_[path];
    if (ending == Ending::unfinished) ++sums.open_calls;
    if (ending != Ending::returned || start == kUnknown) return;
    const auto measured = static_cast<std::int64_t>(corrected(time) - start - sums.inner_cost);
    skew_ += sums.whole_cost;
    durations_[sums.durations].second.add(measured > 0 ? measured : 0);
  }

  void run(std::uint32_t path, raw::Ticks ticks) { sums_[path].running += ticks; }

  void overhead(std::uint32_t path, raw::Ticks ticks) {
    rare_[path].overhead += ticks;
    skew_ += ticks;
  }

  void wait(std::uint32_t path, TickSpan span, bool is_blocked, const LaneWait* cause);
  void sample(std::uint32_t path, raw::Ticks time, raw::Ticks weight);
  void mark(raw::Ref site, raw::Ticks time);
  void counter(raw::Ref site, raw::Ticks time, double value);

  // `thread` says who it is, and has no figures yet.
  RawThread result(Thread thread) const;

 private:
  static constexpr raw::Ticks kUnknown = ~raw::Ticks{0};

  // What each call touches.
  struct Sums {
    raw::Ticks running = 0;
    std::uint64_t timed_calls = 0;
    std::uint32_t cut_calls = 0;
    std::uint32_t open_calls = 0;
    std::uint32_t durations = 0;  // An index into durations_.
    std::uint16_t inner_cost = 0;
    std::uint16_t whole_cost = 0;
  };
  struct RareSums {
    raw::Ticks overhead = 0;
    raw::Ticks blocked = 0;
    raw::Ticks preempted = 0;
    raw::Ticks sampled = 0;
    std::uint64_t samples = 0;
  };

  raw::Ticks corrected(raw::Ticks time) const { return time - skew_; }
  std::vector<RawPath> corrected_paths(std::vector<std::size_t>& index_of) const;
  void add_portions(std::vector<RawPath>& paths, const std::vector<std::size_t>& index_of) const;
  void add_annotations(Thread& thread) const;

  const EventLane& lane_;
  TickScale scale_;
  bool counts_waits_;
  raw::Ticks skew_ = 0;  // See Thread::skew in the runtime.
  std::vector<raw::Ticks> starts_;
  std::vector<Sums> sums_;  // Both by path.
  std::vector<RareSums> rare_;
  std::vector<std::pair<FunctionId, Durations>> durations_;
  std::map<const LaneWait*, raw::Ticks> long_waits_;
  absl::flat_hash_map<raw::Ref, std::uint64_t> marks_;
  absl::flat_hash_map<raw::Ref, Counter> counters_;
};

}  // namespace stint
