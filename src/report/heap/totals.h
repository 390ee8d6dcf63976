#pragma once

#include "report/heap/tables.h"
#include "report/table/terminal.h"

namespace stint {

// The few lines that head every text report of a profile that has a heap.
void write_heap_totals(const HeapView& view, const Terminal& terminal, OutputFile& out);

}  // namespace stint
