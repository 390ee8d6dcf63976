#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "analysis/merge/profile_sum.h"
#include "analysis/merge/spread.h"
#include "analysis/merge/thread_sum.h"
#include "model/profile.h"

namespace stint {

// Sums profiles, in any order and grouping, in memory that follows the merged tree. Run N of the
// result is the sum of each input's run N.
class Merger {
 public:
  // Threads stay apart while they have no more call paths than this in all.
  static constexpr std::size_t kPathsKeptApart = 200'000;

  explicit Merger(std::size_t paths_kept_apart = kPathsKeptApart)
      : paths_kept_apart_(paths_kept_apart) {}

  // Throws Error, naming no file, if `profile` cannot be added to those before it.
  void add(Profile profile);
  Profile finish() &&;

 private:
  void reach_common_scale(Profile& profile);
  void add_on_scale(Profile profile);
  void fold_threads();

  std::size_t paths_kept_apart_;
  std::size_t paths_ = 0;
  Cost time_ = 0;
  std::size_t inputs_ = 0;
  std::size_t inputs_with_heap_ = 0;
  ProfileSum sum_;
  SpreadSum spread_;
  bool folded_ = false;
  std::map<std::uint32_t, ThreadSum> runs_;
};

}  // namespace stint
