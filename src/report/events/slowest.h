// The list of the slowest single calls.
#pragma once

#include <span>

#include "analysis/events/slowest.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

void write_slowest_text(const Profile& profile, std::span<const SingleCall> calls,
                        const Terminal& terminal, OutputFile& out);
void write_slowest_json(const Profile& profile, std::span<const SingleCall> calls, OutputFile& out);
void write_slowest_csv(const Profile& profile, std::span<const SingleCall> calls, OutputFile& out);

}  // namespace stint
