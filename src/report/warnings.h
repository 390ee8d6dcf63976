#pragma once

#include <span>
#include <string>

#include "model/warnings.h"
#include "report/table/terminal.h"
#include "support/json_writer.h"
#include "support/output_file.h"

namespace stint {

// Printable, with its count if that is more than 1.
std::string warning_text(const Warning& warning);

void write_warnings(std::span<const Warning> warnings, const Terminal& terminal, OutputFile& out);

// The "warnings" field of a JSON report.
void write_json_warnings(std::span<const Warning> warnings, JsonWriter& json);

}  // namespace stint
