// Bounded memories of how a heap changed, for runs whose length is not known in advance.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "model/heap.h"

namespace stint {

// A value for each block size. The common small sizes need no hashing.
template <typename Value>
class BySize {
 public:
  Value& operator[](std::uint64_t size) {
    return size < small_.size() ? small_[size] : find_slowly(size);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::uint64_t size = 0; size < small_.size(); ++size) visit(size, small_[size]);
    for (const auto& [size, value] : large_) visit(size, value);
  }

 private:
  static constexpr std::uint64_t kSmall = 4096;

  [[gnu::noinline]] Value& find_slowly(std::uint64_t size) {
    if (size >= kSmall) return large_[size];
    small_.resize(size + 1);
    return small_[size];
  }

  std::vector<Value> small_;
  absl::flat_hash_map<std::uint64_t, Value> large_;
};

// The most frequent first, and the larger first among equals.
std::vector<SizeCount> commonest(std::vector<SizeCount> sizes, std::size_t limit);

// Live memory at evenly spaced calls, in total and by size. The spacing doubles as the run goes on.
class LiveCurve {
 public:
  void allocated(std::uint64_t size) {
    Size& entry = sizes_[size];
    ++entry.live;
    ++entry.count;
    ++allocations_;
    if (!entry.followed) [[unlikely]]
      consider_following(size, entry);
  }
  void released(std::uint64_t size) { --sizes_[size].live; }

  bool is_due(std::uint64_t calls) const { return (calls & (spacing_ - 1)) == 0; }
  void add(const HeapPoint& point);
  HeapHistory history(const HeapPoint& last);

 private:
  struct Size {
    std::uint64_t count = 0;
    std::uint64_t live = 0;
    bool followed = false;
  };
  struct Sample {
    HeapPoint point;
    std::vector<SizeCount> live;
  };

  void consider_following(std::uint64_t size, Size& entry);
  Sample sample(const HeapPoint& point);

  BySize<Size> sizes_;
  std::vector<std::uint64_t> followed_;  // The sizes that may turn out to be the commonest.
  std::vector<Sample> samples_{1};
  std::uint64_t allocations_ = 0;
  std::uint64_t spacing_ = 1;
};

// Each site's live bytes at moments in the second half of the run so far.
//
// A cache may take most of a run's allocations to fill, or most of its time. So progress is the
// mean of the two, and it ends at the last allocation, before the program clears up.
class GrowthLog {
 public:
  struct Moment {
    std::uint64_t allocations = 0;
    Cost time = 0;
  };
  using LiveBytes = std::vector<std::uint64_t>;  // By site.

  bool is_due(std::uint64_t allocations, Cost time) const {
    return allocations >= next_allocations_ || time > next_time_;
  }
  void add(Moment moment, const LiveBytes& live);
  // Fills in the growth of `sites`, which the moments refer to by index.
  void measure(Moment last, const LiveBytes& live, std::vector<HeapSite>& sites) const;

 private:
  // Most sites stay as they are from one moment to the next.
  struct Step : Moment {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> changes;

    void apply_to(LiveBytes& live) const {
      for (const auto& [site, bytes] : changes) live[site] = bytes;
    }
  };

  std::vector<Step> steps_{1};
  LiveBytes before_steps_;
  LiveBytes after_steps_;
  std::uint64_t next_allocations_ = 1;
  Cost next_time_ = 0;
};

}  // namespace stint
