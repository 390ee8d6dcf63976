// Keeps stint's processes out of the program's way.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <set>

#include "support/descriptor.h"

namespace stint {

// Runs `start` in a child, and returns once that has. The processes that it starts are no children
// of this one. It returns the id of one of them, which goes into `shared_id`, or 0 if it failed.
void start_orphans(const std::function<pid_t()>& start, std::int32_t& shared_id);

// Whoever is at the other end of a pipe or socket must notice when the program closes it, so no
// other process may hold it. This leaves only standard error, those with locks, and `kept`.
void let_go_of_descriptors(std::set<int> kept);

void discard_output_to(int descriptor);

// The program may have been given any of the standard streams closed.
Descriptor above_standard_streams(Descriptor file);

}  // namespace stint
