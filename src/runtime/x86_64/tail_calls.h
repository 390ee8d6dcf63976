// A tail-called function is a child of the one that jumped to it, which therefore stays open.
#pragma once

#include "runtime/frames.h"

namespace stint::runtime {

inline bool is_tail_call_target(const Frame& top, Address slot) {
  return (top.chain & ~kDiverted) == slot;
}

// Enters a function that the innermost frame jumped to.
void continue_tail_chain(Thread& thread, Site& site, unwind::Registers caller);

}  // namespace stint::runtime
