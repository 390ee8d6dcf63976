// What all kinds of hook have in common as a call starts.
#pragma once

#include "format/raw.h"
#include "runtime/frames.h"

namespace stint::runtime {

// Demotion waits until no thread has a call open. A call that slips in meanwhile sees the gate,
// because it looks only after it has counted itself as open.
[[gnu::always_inline]] inline bool confirm_or_only_count(Thread& thread, Node* node) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  Site& site = node->site_state();
  if (*site.gate == 0) [[likely]] {
    ++node->calls;
    return true;
  }
  pop_frame(thread);
  ++site.untimed;
  return false;
}

// Whether a frame for `slot` goes straight on top: nothing has died, and nothing stands between.
[[gnu::always_inline]] inline bool is_plain_call(const Thread& thread, Address slot,
                                                 Address return_address) {
  const Frame* top = thread.top;
  return slot < top->fence && slot >= thread.stack.low && top != thread.last_frame &&
         top->chain == 0 && top->node->site_state().is_called_from(return_address);
}

// Opens a timed call of `site`, or only counts it if it is demoted. `caller` describes the frame
// that made the call. Returns whether a frame was opened.
bool enter_carefully(Thread& thread, Site& site, unwind::Registers caller, Address slot,
                     Address identity);

// The last step of that, for a caller that has found the node. A null node only counts the call.
bool open_counted_frame(Thread& thread, Site& site, Node* node, Address slot, Address identity);

// For a hook that a signal handler reached while the thread was inside another.
STINT_SLOW_PATH void count_while_busy(Thread& thread, Key key, raw::HookKind hook);

}  // namespace stint::runtime
