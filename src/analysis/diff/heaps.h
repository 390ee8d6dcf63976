#pragma once

#include "analysis/diff/diff.h"
#include "model/profile.h"

namespace stint {

// Fills in the heap's measures of `diff.whole`, and `diff.stacks`. Both profiles have a heap.
void diff_heaps(const Profile& before, const Profile& after, Diff& diff);

}  // namespace stint
