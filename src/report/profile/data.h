// Reports for programs to read.
#pragma once

#include <vector>

#include "model/profile.h"
#include "report/profile/options.h"
#include "support/output_file.h"

namespace stint {

void write_json_report(const Profile& profile, const ReportOptions& options, OutputFile& out);

// Returns the warnings, for which a CSV file has no place.
std::vector<Warning> write_csv_report(const Profile& profile, const ReportOptions& options,
                                      OutputFile& out);

}  // namespace stint
