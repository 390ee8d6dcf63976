#pragma once

#include <set>

#include "model/profile.h"

namespace stint {

// OpenMP threads spin at a barrier before they block. Counts that time as waiting for a lock too.
void count_spinning_as_waiting(Profile& profile, const std::set<FunctionId>& wait_loops);

}  // namespace stint
