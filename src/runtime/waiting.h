// Gives the time between events to the current node, and measures how much of it was waiting.
#pragma once

#include "runtime/session.h"
#include "runtime/thread.h"

namespace stint::runtime {

inline Node* current_node(const Thread& thread) { return reinterpret_cast<Node*>(thread.current); }

// The kernel's numbers. `ticks` gains a whole tick whenever one finds the thread running.
enum class CpuClock : std::uint8_t { ticks = 0, exact = 2 };

inline clockid_t cpu_clock_of(const Thread& thread, CpuClock kind) {
  constexpr unsigned kOfThread = 4;
  return static_cast<clockid_t>(~static_cast<unsigned>(thread.id) << 3 | kOfThread |
                                static_cast<unsigned>(kind));
}

inline std::uint64_t read_cpu_clock(clockid_t clock) {
  timespec time{};
  system_call(SYS_clock_gettime, clock, &time);
  return raw::nanoseconds(time);
}

// Like advance(), but also compares the thread's CPU clock with the wall clock, which is dear.
STINT_SLOW_PATH void advance_and_read_cpu_clock(Thread& thread, raw::Ticks time);

[[gnu::always_inline]] inline void advance(Thread& thread, raw::Ticks time) {
  const raw::Ticks gap = time - thread.last;
  if (gap > thread.long_gap) [[unlikely]] {
    advance_and_read_cpu_clock(thread, time);
    return;
  }
  current_node(thread)->self += gap;
  thread.last = time;
}

// Books the time since the last advance() as the runtime's own.
void skip_overhead(Thread& thread);

// The same for only so much of that time.
void skip_overhead(Thread& thread, raw::Ticks spent);

void start_measuring_waits(Thread& thread);

// For another thread, which will reach no further hook because the process is ending.
void note_final_wait(Thread& thread, raw::Ticks end);

}  // namespace stint::runtime
