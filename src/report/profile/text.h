// Reports for people to read.
#pragma once

#include "model/profile.h"
#include "report/profile/options.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

void write_text_report(const Profile& profile, const ReportOptions& options,
                       const Terminal& terminal, OutputFile& out);

// The report with only its first few rows, for the end of a run.
void write_summary(const Profile& profile, OutputFile& out);

}  // namespace stint
