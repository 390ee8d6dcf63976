// Shared machines run the same code tens of percent faster or slower from one minute to the next.
// That shows as a change common to the code whose calls stayed the same, and is taken out here.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/profile.h"

namespace stint {

// What one run says of the machine. Paths are numbered alike in all runs of both profiles.
struct RunPace {
  struct Frame {
    NodeId path = 0;
    std::uint64_t calls = 0;
    double running = 0;  // Its own, and that of the untimed code beneath it.
  };
  std::vector<Frame> frames;
  double all_calls = 0;
  double probe = 0;  // Profile::probes for this run; 0 if unknown.
};

struct Drift {
  // For each run, what to divide its running times by. All are 1 if the change is not the
  // machine's.
  std::vector<double> before;
  std::vector<double> after;
  double factor = 1;  // Of the newer runs over the older.
};

Drift estimate_drift(const std::vector<RunPace>& before, const std::vector<RunPace>& after,
                     std::size_t paths);

}  // namespace stint
