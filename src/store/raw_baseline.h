// Pauses and resets. The runtime's sums only ever grow, so a file beside each image says how much
// of each to leave out, and one in the session's folder says when recording was on.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <filesystem>
#include <vector>

#include "format/raw.h"

namespace stint {

// The times at which recording was switched on and off in turn, since the last reset.
class Switches {
 public:
  Switches(const std::filesystem::path& folder, const raw::Session& session);

  bool is_paused() const { return times_.size() % 2 == 0; }
  const std::vector<raw::Ticks>& times() const { return times_; }

  void toggle(raw::Ticks time);
  void reset(raw::Ticks time);

 private:
  void save(std::size_t first) const;

  std::filesystem::path path_;
  std::vector<raw::Ticks> times_;
  std::size_t saved_ = 0;
};

// While recording is on, holds the part of each sum that is left out; during a pause, the part that
// is kept. Either is the sum less the other, so a pause and its end are the same step.
class Baseline {
 public:
  using Sums = absl::flat_hash_map<raw::Ref, std::uint64_t>;  // By their address.

  // Stands for the calls in one bucket of a site's durations, which have no one place.
  static raw::Ref bucket_address(raw::Ref site, unsigned bucket) {
    return site | raw::Ref{bucket + 1} << 52;
  }

  // Leaves out nothing.
  Baseline() = default;
  Baseline(const std::filesystem::path& image, bool is_paused);

  void toggle(const Sums& sums);
  void reset(Sums sums);
  void save(const std::filesystem::path& image) const;

  // A node's times can wrap below zero, until the time since its thread's last event is added.
  std::uint64_t adjust(raw::Ref address, std::uint64_t sum) const {
    const auto found = parts_.find(address);
    const std::uint64_t part = found != parts_.end() ? found->second : 0;
    return is_paused_ ? part : sum - part;
  }

  template <typename Record>
  void adjust(raw::Ref address, Record& record) const {
    if (!is_paused_ && parts_.empty()) return;
    for_each_sum(address, record, [&](raw::Ref at, std::uint64_t& sum) { sum = adjust(at, sum); });
    if constexpr (std::is_same_v<Record, raw::Thread>) {
      if (is_paused_) record.current = 0;
    }
  }

  template <typename Record, typename Visit>
  static void for_each_sum(raw::Ref address, Record& record, Visit visit) {
    [[maybe_unused]] const auto each = [&](auto&... sums) {
      (visit(address + (reinterpret_cast<char*>(&sums) - reinterpret_cast<char*>(&record)), sums),
       ...);
    };
    if constexpr (std::is_same_v<Record, raw::Node>) {
      each(record.calls, record.self, record.blocked, record.preempted, record.overhead);
    } else if constexpr (std::is_same_v<Record, raw::Site>) {
      each(record.untimed);
    } else if constexpr (std::is_same_v<Record, raw::Sample>) {
      each(record.count, record.weight);
    }
  }

 private:
  Sums parts_;
  bool is_paused_ = false;
};

}  // namespace stint
