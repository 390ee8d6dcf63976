// A thread's state. It lies in the arena, at the address in %gs, and only its thread writes to it.
#pragma once

#include <atomic>
#include <cstddef>

#include "format/raw.h"
#include "runtime/arena.h"
#include "runtime/call_tree.h"
#include "runtime/stack_walk.h"
#include "runtime/timeline/event_log.h"

namespace stint::runtime {

// A timed call or scope that has not ended. The thread's first frame is its root.
struct Frame {
  // Where a function's return address lies. Other frames hold the stack pointer with kNoSlot set,
  // which no return can match.
  Address slot;
  Address fence;  // The value of Thread::fence while this is the innermost frame.
  Node* node;
  raw::Ticks start;  // On the clock that Thread::skew corrects.
  // A function's return address, which shows whether it is still on the stack. A scope's block, or
  // 0.
  Address identity;
  // After a tail jump, the slot at which its target enters, with kDiverted set if a trampoline
  // stands between.
  Address chain;
  Address anchor;  // Only on a foreign stack: the CFA of the code that the frame stands for.
  Address unused;  // Keeps each frame within one cache line.
};
inline constexpr Address kNoSlot = 1;
inline constexpr Address kDiverted = 1;

struct Thread : raw::Thread {
  // Nonzero while the runtime works on this state: a stack address within that work.
  Address busy;
  Frame* top;
  Frame* last_frame;
  StackRange stack;
  raw::Ticks skew;      // Time so far that belongs to no call.
  raw::Ticks long_gap;  // A longer gap between events may hide waiting.
  Frame* frames;
  CallTree tree;
  EventLog log;

  struct {
    raw::Ticks wall;
    std::uint64_t cpu_ns;
    long voluntary_switches;
    unsigned watchful_readings;
  } last_reading;

  struct {
    int timer;
    bool has_timer;
    std::uint64_t cpu_ns;
    void* signal_stack;
  } sampling;

  const Code** unwound;  // Room for one stack walk.
  Address routine;       // What it was started to run.
  unsigned exit_rounds;
  struct HeapThread* heap;
  Thread* next;
  Thread* next_finished;

  void set_stack(StackRange range) {
    stack = range.low < range.high ? range : StackRange{~Address{0}, ~Address{0}};
    *reinterpret_cast<Address*>(address_of(this) + STINT_GS_STACK_LOW) = stack.low;
  }
  std::uint64_t* counters() {
    return reinterpret_cast<std::uint64_t*>(address_of(this) + STINT_GS_COUNTERS);
  }
};
static_assert(offsetof(raw::Thread, hooks) == STINT_GS_ENTRY_HOOK);
static_assert(offsetof(raw::Thread, fence) == STINT_GS_FENCE);
static_assert(sizeof(Thread) <= STINT_GS_STACK_LOW);

inline constexpr std::size_t kMaxCounters = 32000;
inline constexpr std::size_t kMaxUnwoundFrames = 512;

// Null until the thread meets the runtime.
extern constinit thread_local Thread* this_thread;

// Stands in for threads that are not recorded. It is always busy.
extern Thread unrecorded_thread;

// Gives the calling thread its state. `stack_bytes` and `routine` are 0 if unknown.
STINT_SLOW_PATH void attach_thread(std::size_t stack_bytes, Address routine);

[[gnu::always_inline]] inline Thread& current_thread() {
  if (this_thread == nullptr) [[unlikely]] {
    attach_thread(0, 0);
  }
  return *this_thread;
}

// Marks the thread as inside the runtime, so that a signal handler's hooks leave its state alone.
class Busy {
 public:
  [[gnu::always_inline]] Busy(Thread& thread, Address stack_pointer) : thread_(thread) {
    thread.busy = stack_pointer;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  [[gnu::always_inline]] ~Busy() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread_.busy = 0;
  }

 private:
  Thread& thread_;
};

// Lets threads attach, starting with the caller. A forked child passes its stack.
void start_threads(StackRange stack);
void forget_threads();
// Stops every thread's hooks and samples.
void retire_threads();
void detach_thread();
// Makes patched code do nothing on the calling thread, without touching thread-local storage.
void idle_patched_code();

// Every thread that has been recorded, finished ones too.
Thread* first_thread();
void read_thread_name(Thread& thread);

// Makes the next counter usable on all threads. The caller holds the Lock.
bool add_counter();

}  // namespace stint::runtime
