// Programs switch stacks without telling anyone, so the runtime finds out from where code runs.
// A fiber's frames form a tree of their own. While it is suspended they are put aside, and any
// thread may take them up. Callers are Busy.
#pragma once

#include "runtime/thread.h"

namespace stint::runtime {

[[gnu::always_inline]] inline bool may_have_switched(const Thread& thread, Address sp) {
  return thread.top->fence == 0 || !thread.stack.contains(sp);
}

// The thread's alternate stack for signal handlers. This takes a system call.
StackRange signal_stack();

// Makes the innermost frames those of the stack that these registers are on, and ends those of
// them that the stack has lost. The thread's time has been advanced.
void follow_stack(Thread& thread, unwind::Registers registers, bool pc_is_exact);

// The same for a function that is returning, whose CFA is `cfa`. Returns false, having done
// nothing, if the function has no frame on a foreign stack.
bool follow_return(Thread& thread, Address cfa);

// Puts aside the frames of foreign stacks, now that the thread runs on its own.
void suspend_fiber(Thread& thread);

// A function is entering with this CFA, so a fiber that was suspended there is no more.
void discard_fiber_at(Address cfa);

// Gives a frame with no slot, just opened, the CFA by which it will be found again on a foreign
// stack. `registers` are those of the code that it stands for.
void anchor_top_frame(Thread& thread, unwind::Registers registers);

// Call when a function is entered from an unexpected place: it may be a fiber that starts on a
// stack inside the thread's own, such as a local array.
void check_for_inner_stack(Thread& thread, unwind::Registers caller);

void forget_fibers();

}  // namespace stint::runtime
