// The events that are in a raw recording's rings at one moment.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "store/timeline/pages.h"
#include "store/timeline/timeline.h"

namespace stint {

struct RingCopy {
  struct Batch {
    int pid;
    PageBatch events;
  };
  std::vector<Batch> batches;
  raw::Ticks overwritten_until = 0;

  // Says in `timeline` what a reader of these batches needs to know.
  void describe(Timeline& timeline) const;
  // Writes the batches of one process or of all, if they reach the time that `timeline` keeps.
  void write(const Timeline& timeline, std::optional<int> pid, ChunkWriter& chunks) const;
};

enum class DrainedPages : bool { skipped, copied };

// Copy the events before reading the profile, which then knows all their paths.
RingCopy copy_rings(const std::filesystem::path& folder, DrainedPages drained);

}  // namespace stint
