// The runtime's side of snapshots, pauses and resets. The collector carries them out: hooks go on
// counting during a pause, and what they counted is taken off afterwards.
#pragma once

#include "format/control.h"
#include "runtime/thread.h"

namespace stint::runtime {

// In the session's file, or `absent_control` if that could not be mapped.
extern raw::Control* control;
extern raw::Control absent_control;

inline bool is_paused() { return __atomic_load_n(&control->is_paused, __ATOMIC_RELAXED) != 0; }

// stint_calls_::request. The calling thread waits for the collector, within a limit.
void make_request(int kind);

// Keeps a function that is hot during a pause from costing anything until the pause is over.
void demote_for_pause(Site& site);
// Times those functions again, if it is.
void follow_pause();

}  // namespace stint::runtime
