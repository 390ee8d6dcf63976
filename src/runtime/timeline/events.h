// Writes a thread's events. The caller is Busy and has advanced the thread's time. Changes to the
// stack of frames are logged before they are made.
#pragma once

#include "runtime/thread.h"

namespace stint::runtime {

// The usual hooks exist twice, so that without a timeline they do not even ask for one.
enum class Logging : bool { never, if_on };

inline bool has_timeline(const Thread& thread) { return thread.log.page != nullptr; }

// For a thread whose record is new.
void start_timeline(Thread& thread);

STINT_SLOW_PATH void log_enter_carefully(Thread& thread, const Node& node);
STINT_SLOW_PATH void log_leave_carefully(Thread& thread);

// Returns false if the event needs more than one word, or a new page.
[[gnu::always_inline]] inline bool log_in_one_word(Thread& thread, std::uint32_t op,
                                                   std::uint64_t obstacle) {
  raw::EventPage& page = *thread.log.page;
  const raw::Ticks ticks = thread.last - thread.log.time;
  const std::uint32_t used = page.used;
  if ((ticks | op | obstacle) > raw::kLargestHalf || used >= page.kWords) [[unlikely]] {
    return false;
  }
  page.words[used] = raw::event_word(op, static_cast<std::uint32_t>(ticks));
  publish(page.used, used + 1);
  thread.log.time = thread.last;
  return true;
}

[[gnu::always_inline]] inline void log_enter(Thread& thread, const Node& node) {
  if (has_timeline(thread) &&
      !log_in_one_word(thread, static_cast<std::uint32_t>(raw::Op::enter) + node.number,
                       address_of(thread.log.detail))) [[unlikely]] {
    log_enter_carefully(thread, node);
  }
}

[[gnu::always_inline]] inline void log_leave(Thread& thread, Site& site, raw::Ticks duration) {
  if (!has_timeline(thread)) return;
  if (!log_in_one_word(thread, static_cast<std::uint32_t>(raw::Op::leave), 0)) [[unlikely]] {
    log_leave_carefully(thread);
  }
  if (duration > thread.log.slow_call) [[unlikely]] {
    site.slow_call = duration;
  }
}

STINT_SLOW_PATH void log_resume(Thread& thread, const Node& node);
STINT_SLOW_PATH void log_suspend(Thread& thread);
STINT_SLOW_PATH void log_overhead(Thread& thread, raw::Ticks ticks);
// The innermost frame has been called again, in place of its last call.
void log_repeated_call(Thread& thread);
// For a wait that has just ended.
void log_wait(Thread& thread, raw::Op kind, raw::Ticks ticks);
void log_sample(Thread& thread, const Node& node, raw::Ticks weight);
void log_mark(Thread& thread, const Site& site);
void log_counter(Thread& thread, const Site& site, std::uint64_t value_bits);

// stint_calls_::detail.
void attach_detail(const char* text, long number);

// While it lives, events cost what they always do but are thrown away.
class DiscardedEvents {
 public:
  explicit DiscardedEvents(Thread& thread) : thread_(thread), kept_(thread.log) {
    if (!has_timeline(thread)) return;
    thread.log.page = &thread.log.spare->scratch;
    thread.log.page->used = 0;
    thread.log.detail = nullptr;
  }
  DiscardedEvents(const DiscardedEvents&) = delete;
  DiscardedEvents& operator=(const DiscardedEvents&) = delete;
  ~DiscardedEvents() { thread_.log = kept_; }

 private:
  Thread& thread_;
  EventLog kept_;
};

}  // namespace stint::runtime
