// The hooks of -finstrument-functions. They are ordinary calls from inside the function's body,
// also where it was inlined, so frames are matched by function and not by stack address. Nothing is
// patched: a demoted function keeps calling them, and they only count.
#include "runtime/fibers.h"
#include "runtime/hooks.h"
#include "runtime/linking.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

constexpr auto kCompilerCall = raw::HookKind::compiler_call;

void enter_through_compiler_hook(Thread& thread, Address function, unwind::Registers registers) {
  note_function_hooks(thread, kCompilerCall);
  if (Site* site = thread.tree.function_site(function, kCompilerCall)) {
    const Code& code = code_at(registers.pc - 1);
    // Code that has sleds as well would be counted twice.
    if (code.function != nullptr) {
      site->kind = raw::SiteKind::ignored;
      site->only_counted = true;
    }
    const Address slot = registers.sp | kNoSlot;
    // An inlined function shares the innermost frame; any other has a frame of its own to pass.
    StackReader stack(thread.stack, registers.sp);
    unwind::Registers caller = registers;
    if (code.function_start == function) unwind::step(code.rule, caller, stack);
    if (enter_carefully(thread, *site, caller, slot, function)) anchor_top_frame(thread, registers);
  }
  skip_overhead(thread);
}

// Whether an untimed call's exit could be taken for that of the innermost frame.
bool could_end_top_frame(const Thread& thread, Address function, Address sp) {
  return thread.top->identity == function && stack_address(*thread.top) <= sp;
}

[[gnu::always_inline]] inline Frame* find_exiting_frame(Thread& thread, Address function,
                                                        Address sp) {
  Frame* frame = thread.top;
  const Site* site =
      frame->identity == function ? &frame->node->site_state() : thread.tree.find_site(function);
  if (site == nullptr || site->open == 0) return nullptr;
  for (; frame != thread.frames; --frame) {
    // An untimed call lies deeper on the stack than any timed one that is still open.
    if (site->only_counted && stack_address(*frame) > sp) break;
    if (frame->identity == function) return frame;
  }
  return nullptr;
}

}  // namespace

STINT_EXPORT void __cyg_profile_func_enter(void* function_address, void* call_site) {
  if (!has_thread_storage) [[unlikely]] {
    return;
  }
  const Address function = address_of(function_address);
  const Address sp = address_of(__builtin_dwarf_cfa());
  Thread& thread = current_thread();
  if (thread.busy != 0) [[unlikely]] {
    count_while_busy(thread, function, kCompilerCall);
    return;
  }
  const Busy busy(thread, sp);
  Site* site = thread.tree.find_site(function);
  if (site != nullptr && site->only_counted) {
    if (!could_end_top_frame(thread, function, sp) || may_have_switched(thread, sp)) [[likely]] {
      ++site->untimed;
      return;
    }
    advance(thread, now());
    open_counted_frame(thread, *site, thread.tree.child(thread.top->node, *site), sp | kNoSlot,
                       function);
    return;
  }

  advance(thread, now());
  const bool is_inlined = thread.top->fence == sp && thread.top != thread.last_frame;
  Node* node = is_inlined || is_plain_call(thread, sp, address_of(call_site))
                   ? thread.tree.timed_child(thread.top->node, function)
                   : nullptr;
  if (node == nullptr) [[unlikely]] {
    enter_through_compiler_hook(thread, function, caller_registers());
    return;
  }
  log_enter(thread, *node);
  push_frame(thread, node, sp | kNoSlot, sp, function);
  ++node->calls;
}

STINT_EXPORT void __cyg_profile_func_exit(void* function_address, void* call_site) {
  const Address function = address_of(function_address);
  const Address sp = address_of(__builtin_dwarf_cfa());
  Thread* thread = has_thread_storage ? this_thread : nullptr;
  if (thread == nullptr || thread->busy != 0) [[unlikely]] {
    return;
  }
  const Busy busy(*thread, sp);
  // The function may have given up its frame already, and reached this hook by a tail call.
  const bool has_left = call_site == __builtin_return_address(0);
  if (may_have_switched(*thread, sp)) [[unlikely]] {
    const Site* site = thread->tree.find_site(function);
    if (site != nullptr && site->only_counted && site->open == 0) return;
    if (!has_left || !follow_return(*thread, sp)) {
      advance(*thread, now());
      follow_stack(*thread, caller_registers(), false);
    }
  }
  Frame* frame = find_exiting_frame(*thread, function, has_left ? sp - kWordBytes : sp);
  if (frame == nullptr) return;

  advance(*thread, now());
  if (frame == thread->top) [[likely]] {
    end_frame(*thread, kCompilerCall);
  } else {
    end_frame_in_the_middle(*thread, frame);
  }
}

}  // namespace stint::runtime
