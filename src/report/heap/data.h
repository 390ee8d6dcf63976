// The heap for programs to read.
#pragma once

#include <cstdint>

#include "report/heap/tables.h"
#include "support/output_file.h"

namespace stint {

void write_heap_json(const HeapView& view, OutputFile& out);

// Each is a table of its own.
enum class HeapPart : std::uint8_t { sites, calls, sizes, latency, history, findings };
void write_heap_csv(const HeapView& view, HeapPart part, OutputFile& out);

}  // namespace stint
