// The hooks of -finstrument-functions. They are ordinary calls from inside the function's body,
// also where it was inlined, so frames are matched by function and not by stack address. Nothing is
// patched: a demoted function keeps calling them, and they only count.
#include "runtime/hooks.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

constexpr auto kCompilerCall = raw::HookKind::compiler_call;

void enter_through_compiler_hook(Thread& thread, Address function, unwind::Registers registers) {
  note_function_hooks(thread, kCompilerCall);
  if (Site* site = thread.tree.function_site(function, kCompilerCall)) {
    const Address slot = registers.sp | kNoSlot;
    // An inlined function shares the innermost frame; any other has a frame of its own to pass.
    StackReader stack(thread.stack, registers.sp);
    const Code& code = code_at(registers.pc - 1);
    if (code.function_start == function) unwind::step(code.rule, registers, stack);
    enter_carefully(thread, *site, registers, slot, function);
  }
  skip_overhead(thread);
}

// Whether an untimed call's exit could be taken for that of the innermost frame.
bool could_end_top_frame(const Thread& thread, Address function, Address sp) {
  return thread.top->identity == function && stack_address(*thread.top) <= sp + kWordBytes;
}

}  // namespace

STINT_EXPORT void __cyg_profile_func_enter(void* function_address, void* call_site) {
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
    if (!could_end_top_frame(thread, function, sp)) [[likely]] {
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
  push_frame(thread, node, sp | kNoSlot, sp, function);
  ++node->calls;
}

STINT_EXPORT void __cyg_profile_func_exit(void* function_address, void* /*call_site*/) {
  const Address function = address_of(function_address);
  const Address sp = address_of(__builtin_dwarf_cfa());
  Thread* thread = this_thread;
  if (thread == nullptr || thread->busy != 0) [[unlikely]] {
    return;
  }
  const Busy busy(*thread, sp);
  const Site* site = nullptr;
  if (thread->top->identity != function) {
    site = thread->tree.find_site(function);
    if (site == nullptr || site->open == 0) return;
  }
  // An untimed call lies deeper on the stack than any timed one that is still open.
  if (site == nullptr) site = &thread->top->node->site_state();
  Frame* frame = thread->top;
  while (frame != thread->frames && frame->identity != function) {
    if (site->only_counted && frame->fence > sp) return;
    --frame;
  }
  if (frame == thread->frames || (site->only_counted && frame->fence > sp)) return;

  advance(*thread, now());
  if (frame == thread->top) [[likely]] {
    end_frame(*thread, kCompilerCall);
  } else {
    end_frame_in_the_middle(*thread, frame);
  }
}

}  // namespace stint::runtime
