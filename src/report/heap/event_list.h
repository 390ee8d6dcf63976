#pragma once

#include <vector>

#include "model/heap.h"
#include "model/warnings.h"
#include "support/output_file.h"

namespace stint {

// A line for each event, in chattymalloc's text format. Returns what could not be read.
std::vector<Warning> write_heap_events(const Heap& heap, OutputFile& out);

}  // namespace stint
