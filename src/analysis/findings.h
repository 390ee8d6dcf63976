// What an experienced reader would notice first in a profile.
#pragma once

#include <span>
#include <vector>

#include "analysis/flat.h"

namespace stint {

// Each points into the flat profile, and is null or empty if nothing stands out.
struct Findings {
  // The most self time, the largest first: the first, and those with a large share.
  std::vector<const FlatRow*> hottest;
  // The innermost function that holds much of the run in its callees, but not all of it.
  const FlatRow* heavy_branch = nullptr;
  // The most blocking, if that is a large part of the run. Preemption is no function's doing.
  const FlatRow* waiter = nullptr;
  Cost preempted = 0;  // If that is a large part of the run.
  // A function with a call far slower than its median, and long enough to matter.
  const FlatRow* outlier = nullptr;
  const FlatRow* most_called = nullptr;  // If its calls are very many.
};

// `flat` is that of `threads`.
Findings find_findings(const Profile& profile, Threads threads, std::span<const FlatRow> flat);

}  // namespace stint
