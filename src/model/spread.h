// How time differs between the members of a group, such as ranks. It is small, and merges
// associatively, so it outlasts the members' own trees.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.h"
#include "model/function.h"

namespace stint {

// A rank, a thread, or a whole recording that has no ranks. Times are summed over its threads.
struct Member {
  std::string host;
  std::optional<std::uint32_t> rank;
  std::int64_t id = 0;  // Of its first process, or of the thread.
  std::string name;     // Its command, or the thread's name.
  Cost compute = 0;     // Running outside the MPI and OpenMP libraries.
  Cost mpi = 0;
  Cost openmp = 0;
  Cost waiting = 0;  // Off the processor anywhere else.
  bool operator==(const Member&) const = default;
};

// One figure over the members in which a function ran.
struct Extremes {
  Cost minimum = 0;
  Cost sum = 0;
  Cost maximum = 0;
  std::uint32_t lowest = 0;  // These two are indexes into Spread::members.
  std::uint32_t highest = 0;
  bool operator==(const Extremes&) const = default;
};

struct FunctionSpread {
  FunctionId function = 0;
  std::uint32_t members = 0;  // In how many it ran.
  Extremes self;
  Extremes total;
  bool operator==(const FunctionSpread&) const = default;
};

// Times are sums over Profile::runs, as all others are.
struct Spread {
  std::vector<Member> members;
  std::vector<FunctionSpread> functions;
  bool folded = false;  // The profile's threads have been summed into one for each run.
  bool operator==(const Spread&) const = default;
};

}  // namespace stint
