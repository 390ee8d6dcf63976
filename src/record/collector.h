// The process that stays beside a program and turns its raw recording into a file. It is nobody's
// child and in a session of its own, so it outlives whatever kills the program or the launcher.
#pragma once

#include <functional>

#include "record/options.h"
#include "record/session.h"

namespace stint {

// Starts the collector for the calling process, which should then run the program.
// `start_others` runs in the collector's parent, so what it starts is nobody's child either.
void start_collector(Session& session, const RecordOptions& options,
                     const std::function<void()>& start_others);

}  // namespace stint
