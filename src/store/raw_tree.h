// Builds a thread's tree from its measured paths. Samples only divide measured time.
#pragma once

#include <span>

#include "store/raw_thread.h"

namespace stint {

// A path that is shorter than the sampling period mostly has no sample, and keeping its time whole
// would favour timed functions over what they call. So each such path borrows a sample that was
// taken under the same function elsewhere.
void borrow_samples(std::span<RawThread* const> threads);
bool has_samples_to_lend(std::span<const RawThread> threads);

// Without hooks, a thread that met no sample has nowhere to put its time. This gives it a row.
void keep_unsampled_time(std::span<RawThread> threads, FunctionNames& names);

Thread build_thread(RawThread raw);

}  // namespace stint
