// Reports for programs to read.
#pragma once

#include <span>
#include <vector>

#include "model/profile.h"
#include "report/profile/options.h"
#include "support/json_writer.h"
#include "support/output_file.h"

namespace stint {

void write_json_report(const Profile& profile, const ReportOptions& options, OutputFile& out);

// Returns the warnings, for which a CSV file has no place.
std::vector<Warning> write_csv_report(const Profile& profile, const ReportOptions& options,
                                      OutputFile& out);

// The "warnings" field of a JSON report.
void write_json_warnings(std::span<const Warning> warnings, JsonWriter& json);

}  // namespace stint
