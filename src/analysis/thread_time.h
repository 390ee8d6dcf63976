// Plain sums over a thread's nodes, for which no analysis of its paths is needed.
#pragma once

#include <vector>

#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

// Adds all of `from` but its calls.
void add_own_time(Node& to, const Node& from);

Cost time_of(const Thread& thread);

// Equals keep their order.
std::vector<const Thread*> longest_first(Threads threads);

}  // namespace stint
