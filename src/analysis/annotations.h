// The program's marks and counters, summed over threads.
#pragma once

#include <vector>

#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

// Both are sorted by name.
std::vector<Mark> sum_marks(Threads threads);
std::vector<Counter> sum_counters(Threads threads);

}  // namespace stint
