// The heap for people to read.
#pragma once

#include <cstddef>

#include "report/heap/tables.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

struct HeapTextOptions {
  std::size_t limit = 5;  // Entries in each list.
  std::size_t depth = 6;  // Lines of each stack; 0 shows every frame.
  // If any of these is set, the report has the totals and only those parts.
  bool calls = false;
  bool sizes = false;
  bool latency = false;
  bool chart = false;
  bool findings = false;
};

void write_heap_text(const HeapView& view, const HeapTextOptions& options, const Terminal& terminal,
                     OutputFile& out);

}  // namespace stint
