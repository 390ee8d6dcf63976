// What a function's sleds call as it starts and returns.
#include "runtime/fibers.h"
#include "runtime/hooks.h"
#include "runtime/x86_64/tail_calls.h"

// In entry_points.S.
extern "C" {
[[gnu::visibility("hidden")]] void stint_return_hook();
[[gnu::visibility("hidden")]] void stint_logged_return_hook();
[[gnu::visibility("hidden")]] void stint_tail_call_hook();
[[gnu::visibility("hidden")]] void stint_idle_hook();
}

namespace stint::runtime {
namespace {

// Both compilers keep the function that resumes a coroutine first in its state, and pass it that.
bool resumes_coroutine(const Site& site, Address first_argument) {
  return first_argument % kWordBytes == 0 && first_argument >= kPageBytes &&
         is_readable(first_argument) && word_at(first_argument) == site.code_begin;
}

// The caller called something else: a PLT entry, or a demoted function that jumped here.
[[gnu::always_inline]] inline bool may_have_come_by_jump(const Node& node, Address return_address) {
  const Address target = direct_call_target(return_address);
  return target != node.site_state().code_begin && target != 0 && image->sampled;
}

// `hook_frame` is the entry hook's: the saved frame pointer, its return address, the function's.
STINT_SLOW_PATH void enter_function(Thread& thread, const Address* hook_frame,
                                    Address first_argument) {
  Site* site = thread.tree.find_site(hook_frame[1]);
  if (site != nullptr && *site->gate != 0) {
    ++site->untimed;
    return;
  }
  advance(thread, now());
  if (site == nullptr &&
      (site = thread.tree.function_site(hook_frame[1], raw::HookKind::sled)) != nullptr) {
    site->is_coroutine = resumes_coroutine(*site, first_argument);
  }
  const Address slot = address_of(hook_frame + 2);
  const unwind::Registers caller{.pc = hook_frame[2], .sp = slot + kWordBytes, .fp = hook_frame[0]};
  if (site != nullptr && is_tail_call_target(*thread.top, slot)) {
    continue_tail_chain(thread, *site, caller);
  } else if (site != nullptr) {
    enter_carefully(thread, *site, caller, slot, caller.pc);
  }
  skip_overhead(thread);
}

template <Logging kLogging>
STINT_HOOK void on_entry(Address first_argument) {
  const KeptFirstArgument kept{first_argument};
  const auto* hook_frame = static_cast<const Address*>(__builtin_frame_address(0));
  const Address slot = address_of(hook_frame + 2);
  Thread& thread = current_thread();
  if (thread.busy != 0) [[unlikely]] {
    count_while_busy(thread, hook_frame[1], raw::HookKind::sled);
    return;
  }
  const Busy busy(thread, slot);
  Node* node = is_plain_call(thread, slot, hook_frame[2])
                   ? thread.tree.timed_child(thread.top->node, hook_frame[1])
                   : nullptr;
  if (node == nullptr || may_have_come_by_jump(*node, hook_frame[2])) [[unlikely]] {
    enter_function(thread, hook_frame, first_argument);
    return;
  }
  advance(thread, now());
  if constexpr (kLogging == Logging::if_on) log_enter(thread, *node);
  push_frame(thread, node, slot, slot, hook_frame[2]);
  confirm_or_only_count(thread, node);
}

// The outermost of the frames that return through `slot`: tail calls share one.
Frame* find_returning_frame(Thread& thread, Address slot) {
  const bool is_own = thread.stack.contains(slot);
  Frame* found = nullptr;
  for (Frame* frame = thread.top; frame != thread.frames; --frame) {
    if (frame->slot == slot) {
      found = frame;
    } else if (found != nullptr && !is_scope(*frame)) {
      break;
    } else if (frame->fence != 0 && (!is_own || frame->fence > slot)) {
      break;
    }
  }
  return found;
}

STINT_SLOW_PATH void return_carefully(Thread& thread, Address slot) {
  if (!thread.stack.contains(slot)) {
    if (!follow_return(thread, slot + kWordBytes)) return;
  } else if (thread.top->fence == 0) {
    advance(thread, now());
    suspend_fiber(thread);
  }
  Frame* frame = find_returning_frame(thread, slot);
  if (frame == nullptr) return;
  advance(thread, now());
  end_frame_in_the_middle(thread, frame);
}

// Runs in place of the function's `ret`, so its own return address is the function's.
template <Logging kLogging>
[[gnu::always_inline]] inline void on_return() {
  const Address slot = address_of(__builtin_dwarf_cfa()) - kWordBytes;
  Thread* thread = this_thread;
  if (thread == nullptr || thread->busy != 0) [[unlikely]] {
    return;
  }
  const Busy busy(*thread, slot);
  if (thread->top->slot != slot || thread->top[-1].chain != 0) [[unlikely]] {
    return_carefully(*thread, slot);
    return;
  }
  advance(*thread, now());
  end_frame<kLogging>(*thread, raw::HookKind::sled);
}

}  // namespace

extern "C" STINT_HOOK void stint_on_return() { on_return<Logging::never>(); }
extern "C" STINT_HOOK void stint_on_logged_return() { on_return<Logging::if_on>(); }

HookTable recording_hooks() {
  const Address tail_call = address_of(&stint_tail_call_hook);
  if (session.timeline == raw::TimelineMode::off) {
    return {address_of(&on_entry<Logging::never>), address_of(&stint_return_hook), tail_call};
  }
  return {address_of(&on_entry<Logging::if_on>), address_of(&stint_logged_return_hook), tail_call};
}

HookTable idle_hooks() {
  const Address idle = address_of(&stint_idle_hook);
  return {idle, idle, idle};
}

}  // namespace stint::runtime
