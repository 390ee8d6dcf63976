#pragma once

#include <cstdint>

#include "model/profile.h"
#include "model/trace.h"
#include "support/output_file.h"

namespace stint {

struct ReplayOptions {
  std::uint64_t depth = 0;  // Calls below this many levels are left out; 0 keeps all.
  bool relative = false;    // Times count from the start, and are not the input's timestamps.
};

// Lists the events thread by thread, indented by depth, after the earliest and latest timestamps.
void write_replay(const Profile& profile, Trace& trace, const ReplayOptions& options,
                  OutputFile& out);

}  // namespace stint
