// The thread's stack of open timed frames. Entries and exits do not always pair up, so frames carry
// enough to tell when they have died. Callers are Busy, and have advanced the thread's time.
#pragma once

#include <utility>

#include "runtime/calibration.h"
#include "runtime/demotion.h"
#include "runtime/thread.h"
#include "runtime/timeline/events.h"
#include "runtime/waiting.h"

namespace stint::runtime {

[[gnu::always_inline]] inline void set_top(Thread& thread, Frame* top) {
  thread.top = top;
  thread.fence = top->fence;
  thread.current = address_of(top->node);
}

// Pushes a frame without counting a call. There must be room.
[[gnu::always_inline]] inline void push_frame(Thread& thread, Node* node, Address slot,
                                              Address fence, Address identity) {
  Frame* frame = thread.top + 1;
  frame->slot = slot;
  frame->fence = fence;
  frame->node = node;
  frame->start = thread.last - thread.skew;
  frame->identity = identity;
  frame->chain = 0;
  ++node->site_state().open;
  set_top(thread, frame);
}

[[gnu::always_inline]] inline void drop_frame(Thread& thread) {
  --thread.top->node->site_state().open;
  set_top(thread, thread.top - 1);
}

// Takes off the innermost frame without ending its call.
[[gnu::always_inline]] inline void pop_frame(Thread& thread) {
  if (has_timeline(thread)) log_suspend(thread);
  drop_frame(thread);
}

STINT_SLOW_PATH void count_in_new_histogram(Thread& thread, Site& site, raw::Ticks duration);

[[gnu::always_inline]] inline void count_duration(Thread& thread, Site& site, raw::Ticks duration) {
  if (duration < site.minimum) [[unlikely]] {
    site.minimum = duration;
  }
  if (duration > site.maximum) [[unlikely]] {
    site.maximum = duration;
  }
  const unsigned bucket = raw::bucket_of(duration);
  if (raw::Histogram* histogram = site.histograms[bucket / raw::kBucketsPerHistogram]) [[likely]] {
    ++histogram->calls[bucket % raw::kBucketsPerHistogram];
  } else {
    count_in_new_histogram(thread, site, duration);
  }
}

// Ends the innermost call, which is of `hook` kind.
template <Logging kLogging = Logging::if_on>
[[gnu::always_inline]] inline void end_frame(Thread& thread, raw::HookKind hook) {
  Site& site = thread.top->node->site_state();
  const CallCost& cost = call_costs[static_cast<std::size_t>(hook)];
  const auto measured =
      static_cast<std::int64_t>(thread.last - thread.skew - thread.top->start - cost.inner);
  const raw::Ticks duration = measured > 0 ? measured : 0;
  thread.skew += cost.whole;
  if constexpr (kLogging == Logging::if_on) log_leave(thread, site, duration);
  drop_frame(thread);

  if (site.open == 0) site.outermost_time += duration;
  // Work that needs this reading of the clock would hold up the next one, so it runs a call behind.
  const raw::Ticks previous = std::exchange(site.latest_call, duration + 1);
  if (previous != 0) [[likely]] {
    count_duration(thread, site, previous - 1);
  }
  if (--site.calls_until_review == 0) [[unlikely]] {
    review(thread, site);
  }
}

inline Address stack_address(const Frame& frame) { return frame.slot & ~kNoSlot; }
inline bool is_scope(const Frame& frame) {
  return frame.node->site_state().kind == raw::SiteKind::scope;
}

inline bool is_manual_scope(const Frame& frame) { return is_scope(frame) && frame.identity == 0; }

// Leaves only the root.
void start_frames(Thread& thread);

// Pushes a frame anywhere: the stack of frames may need to grow, and `slot` may lie on any stack.
// Returns false if memory ran out.
bool open_frame(Thread& thread, Node* node, Address slot, Address identity,
                bool is_new_call = false);

// Opens a frame like one from another thread, process or time, without counting its call again.
bool reopen_frame(Thread& thread, const Frame& original);

// Ends the frame and all those above it.
void end_frames_from(Thread& thread, const Frame* frame);

// Ends a function's frame that returned, or a scope's that was ended, with whatever must end
// beside it. Frames above it that carry on are moved to its parent.
void end_frame_in_the_middle(Thread& thread, Frame* frame);

// Control has jumped to a frame whose stack pointer is `sp`: ends those that it skipped.
// Unlike the rest, this advances the time itself.
void end_frames_below(Thread& thread, Address sp);

// Makes the open frames those that lie beneath the code with these registers: follows a switch of
// stacks, and ends frames that left no exit.
void catch_up(Thread& thread, unwind::Registers registers);

// Ends innermost frames whose return address has gone from the stack.
void end_overwritten_frames(Thread& thread);

// The node for the code that runs with these registers: the current one, or a descendant of it for
// each untimed frame in between.
Node* node_for_stack(Thread& thread, unwind::Registers registers, bool pc_is_exact,
                     Address callee_start, std::size_t& unwound_frames);

}  // namespace stint::runtime
