// A jump to a timed function needs nothing special: that function's return ends both frames. Any
// other target would return unseen, so the jump is diverted through a trampoline that makes it an
// ordinary call on a copy of the stack arguments. A chain is diverted once, so it stays bounded.
#include "runtime/x86_64/tail_calls.h"

#include "runtime/fibers.h"
#include "runtime/hooks.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kMostArgumentBytes = std::size_t{64} * 1024;
// Diversions use stack, so they stop once this fraction of it is in use.
constexpr std::size_t kDivertedStackFraction = 8;

// Shared with stint_tail_call_hook.
struct Diversion {
  void (*trampoline)();
  std::size_t argument_bytes;
};

// Where the target's return address will lie; this mirrors the hook's arithmetic.
Address diverted_slot(Address slot, std::size_t argument_bytes) {
  return slot - round_up(argument_bytes + 128, 64);
}

// Stack arguments lie in the caller's frame, so its size bounds them.
bool plan_diversion(const Thread& thread, unwind::Registers caller, Diversion& diversion) {
  const Address arguments = caller.sp;
  StackReader stack(thread.stack, arguments);
  if (!thread.stack.contains(arguments) ||
      unwind::step(code_at(caller.pc - 1).rule, caller, stack) != unwind::Step::caller) {
    return false;
  }
  const std::size_t bytes = caller.sp - kWordBytes - arguments;
  const std::size_t used = thread.stack.high - arguments + bytes;
  if (bytes > kMostArgumentBytes ||
      used > (thread.stack.high - thread.stack.low) / kDivertedStackFraction) {
    return false;
  }
  diversion = {thread.top->node->site_state().code_module->tail_call_trampoline, bytes};
  return diversion.trampoline != nullptr;
}

}  // namespace

// `hook_frame`: the saved frame pointer, the address after the sled's call, the return address.
extern "C" STINT_SLOW_PATH void stint_on_tail_call(Diversion& diversion,
                                                   const Address* hook_frame) {
  diversion.trampoline = nullptr;
  const Address slot = address_of(hook_frame + 2);
  Thread* thread = this_thread;
  if (thread == nullptr || thread->busy != 0) return;
  const Busy busy(*thread, slot);

  if (!thread->stack.contains(slot) && !follow_return(*thread, slot + kWordBytes)) return;
  if (thread->stack.contains(slot)) suspend_fiber(*thread);
  Frame* frame = thread->top;
  while (is_scope(*frame) && stack_address(*frame) <= slot) --frame;
  if (frame->slot != slot || (frame->chain & kDiverted) != 0) return;
  if (frame == thread->top && jumps_to_timed_function(hook_frame[1])) {
    frame->chain = slot;
    return;
  }

  advance(*thread, now());
  const unwind::Registers caller{.pc = hook_frame[2], .sp = slot + kWordBytes, .fp = hook_frame[0]};
  if (frame == thread->top && plan_diversion(*thread, caller, diversion)) {
    frame->chain = diverted_slot(slot, diversion.argument_bytes) | kDiverted;
  } else {
    // The best that is left: the chain ends here, and its target counts as the caller's callee.
    while (frame[-1].slot == slot) --frame;
    end_frame_in_the_middle(*thread, frame);
  }
  skip_overhead(*thread);
}

void continue_tail_chain(Thread& thread, Site& site, unwind::Registers caller) {
  const Address slot = caller.sp - kWordBytes;
  const Address chain = thread.top->chain;
  if (*site.gate != 0) {
    ++site.untimed;
    return;
  }
  // A chain that comes back to one of its functions folds there.
  for (Frame* frame = thread.top; frame->chain == chain; --frame) {
    if (&frame->node->site_state() != &site) continue;
    ++frame->node->calls;
    end_frames_from(thread, frame + 1);
    if (has_timeline(thread)) log_repeated_call(thread);
    if (--site.calls_until_review == 0) review(thread, site);
    return;
  }
  Node* node = thread.tree.child(thread.top->node, site);
  if (open_counted_frame(thread, site, node, slot, caller.pc) && (chain & kDiverted) != 0) {
    thread.top->chain = chain;
  }
}

}  // namespace stint::runtime
