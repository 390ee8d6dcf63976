#pragma once

#include <string>

#include "report/profile/section.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

// When and where it ran, and how many threads, functions and calls it has.
std::string scope_text(const Section& merged);

// "1.20 s", or "1.20 s of CPU time".
std::string profiled_text(const Section& section);

// "1.00 s running, 200 ms waiting (lock 150 ms, I/O 50.0 ms)". Empty if nothing waited.
std::string waiting_text(const Section& section);

// What ran, when and where, how long it took, and what measuring it cost.
void write_header(const Section& merged, const Terminal& terminal, OutputFile& out);

// Which thread or process a section is, and how its time went.
void write_group_heading(const Section& section, const Terminal& terminal, OutputFile& out);

}  // namespace stint
