#pragma once

#include <optional>
#include <string_view>

#include "analysis/events/timeline_sketch.h"
#include "model/profile.h"
#include "report/profile/options.h"
#include "support/output_file.h"

namespace stint {

// One page with every view of the profile. `file` is its title if the profile names no command.
void write_html_report(const Profile& profile, std::optional<TimelineSketch> timeline,
                       std::string_view file, const ReportOptions& options, OutputFile& out);

}  // namespace stint
