// Says where below each timed path, and why, its measured blocking took place.
#pragma once

#include <span>

#include "store/raw_thread.h"

namespace stint {

// Fills RawPath::blocked_portions. All the image's threads must have been read, since they show
// which functions have hooks.
void explain_waits(const ImageContext& context, CodeFiles& files, std::span<RawThread> threads);

}  // namespace stint
