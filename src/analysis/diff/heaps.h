#pragma once

#include "analysis/diff/diff.h"
#include "model/profile.h"

namespace stint {

// Fills in the heap's measures of `diff.whole`, and `diff.stacks`. Both profiles have a heap.
void diff_heaps(const Profile& before, const Profile& after, Diff& diff);

// The sums of the stacks that share their few innermost functions outside the C++ library, which
// is all that people are shown of one. Ranked as Diff::stacks is.
std::vector<StackChange> changes_by_origin(const Diff& diff);

}  // namespace stint
