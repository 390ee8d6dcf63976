// Measures what the hooks add to a call, by timing empty ones. A shared machine changes speed as a
// run goes on, so this is repeated now and then, and the tool subtracts the mean.
#pragma once

#include <array>

#include "format/raw.h"

namespace stint::runtime {

struct Thread;

struct CallCost {
  raw::Ticks inner;  // The part that falls between the call's own two readings of the clock.
  raw::Ticks whole;
};

extern std::array<CallCost, raw::kHookKinds> call_costs;

// Whether the program has used this kind of hook.
bool is_calibrated(raw::HookKind hook);

// The caller is Busy and has advanced the thread's time.
void calibrate(Thread& thread, raw::HookKind hook);

}  // namespace stint::runtime
