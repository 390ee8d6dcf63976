#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/heap.h"
#include "model/latency.h"

namespace stint {

// Bins of equal width on a logarithmic scale. The first also holds whatever lies below it.
struct LogHistogram {
  double low = 0;
  double high = 0;
  std::vector<std::uint64_t> counts;
};

// Needs at least one call.
LogHistogram latency_histogram(const Latency& latency, std::size_t bins);

// The sizes of all allocations, with a bin for each size_class().
LogHistogram size_class_histogram(const Heap& heap);

}  // namespace stint
