// The process that stays beside a program and turns its raw recording into a file. It is nobody's
// child and in a session of its own, so it outlives whatever kills the program or the launcher.
#pragma once

#include "record/options.h"
#include "record/session.h"

namespace stint {

// Starts the collector for the calling process, which should then run the program.
void start_collector(Session& session, const RecordOptions& options);

}  // namespace stint
