// What threads record beside their times: marks, counters, and the frames that never ended.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/paths.h"
#include "model/profile.h"

namespace stint {

// Both are sorted by name.
std::vector<Mark> sum_marks(Threads threads);
std::vector<Counter> sum_counters(Threads threads);

// A stack that was open when recording ended. A function that called itself is in it once.
struct OpenStack {
  std::vector<FunctionId> innermost;  // The last few frames, outermost first.
  bool cut = false;                   // Whether it has more frames than those.
  std::uint64_t count = 0;            // Open calls of its innermost frame, over all threads.
};

// In order of first appearance, each with at most `frames` frames.
std::vector<OpenStack> open_stacks(Threads threads, std::size_t frames);

}  // namespace stint
