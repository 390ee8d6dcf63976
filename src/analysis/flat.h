#pragma once

#include <cstdint>
#include <vector>

#include "analysis/figures.h"
#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

enum class Recursion : std::uint8_t { collapsed, by_level };

// One function, or one recursion level of it. Its total counts each stack once.
struct FlatRow : Figures {
  FunctionId function = 0;
  std::uint32_t level = 0;          // From 1 under Recursion::by_level; otherwise 0.
  std::uint64_t untimed_calls = 0;  // They have no level, and are listed with the first.
  Latency latency;                  // Likewise.

  // Exact if the function is Function::counted, and not both `demoted` and split by level.
  std::uint64_t calls() const { return timed_calls + untimed_calls; }
};

// A row for each function that ran on `threads`, in order of first appearance.
std::vector<FlatRow> flat_profile(Threads threads, Recursion recursion = Recursion::collapsed);

inline std::vector<FlatRow> flat_profile(const Profile& profile) {
  return flat_profile(all_threads(profile));
}

}  // namespace stint
