// Live memory against the number of allocator calls: in all, and for the commonest sizes.
#pragma once

#include "model/heap.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

void write_heap_chart(const HeapHistory& history, const Terminal& terminal, OutputFile& out);
void write_heap_svg(const HeapHistory& history, OutputFile& out);

}  // namespace stint
