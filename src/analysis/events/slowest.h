// The longest single calls among a trace's events.
#pragma once

#include <cstddef>
#include <vector>

#include "model/held_call.h"
#include "model/trace.h"

namespace stint {

struct SingleCall {
  ThreadId thread = 0;
  Cost start = 0;
  Cost duration = 0;
  Cost waiting = 0;  // With that of its callees.
  Ending ending = Ending::returned;
  HeldCall call{0, {}};
  std::vector<FunctionId> callers;  // Outermost first.

  // Its longest stretch without any event, if that was a wait or samples fell into it.
  Cost stall = 0;
  bool stall_is_wait = false;
  WaitKind stall_kind = WaitKind::other;
  std::vector<FunctionId> stalled_in;  // The frames below the call, outermost first.
};

// Longest first. The two lists say for each function and thread whether its calls compete.
std::vector<SingleCall> slowest_calls(Trace& trace, const std::vector<bool>& functions,
                                      const std::vector<bool>& threads, std::size_t limit);

}  // namespace stint
