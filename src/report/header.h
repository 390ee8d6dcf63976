#pragma once

#include "report/section.h"
#include "report/terminal.h"
#include "support/output_file.h"

namespace stint {

// What ran, when and where, how long it took, and what measuring it cost.
void write_header(const Section& merged, const Terminal& terminal, OutputFile& out);

// Which thread or process a section is, and how its time went.
void write_group_heading(const Section& section, const Terminal& terminal, OutputFile& out);

}  // namespace stint
