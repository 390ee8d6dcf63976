// A copy of an image's heap in the session's folder. The collector consumes the log, so without one
// the figures would be hidden while it runs, and lost if it is killed.
#pragma once

#include <filesystem>
#include <optional>

#include "store/raw_heap/raw_heap.h"

namespace stint {

// Replaces the earlier one in one step. Events are left out.
void write_heap_checkpoint(const std::filesystem::path& image, const RawHeap& heap);

// Nothing if it is missing or damaged.
std::optional<RawHeap> read_heap_checkpoint(const std::filesystem::path& image);

}  // namespace stint
