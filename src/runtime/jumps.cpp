#include "runtime/jumps.h"

#include <csetjmp>

#include "runtime/fibers.h"
#include "runtime/frames.h"
#include "runtime/next_symbol.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

using LongJump = void(__jmp_buf_tag*, int);
using BeginCatch = void*(void*);

NextSymbol<LongJump> libc_longjmp{"siglongjmp"};  // Also longjmp and _longjmp.
NextSymbol<LongJump> libc_checked_longjmp{"__longjmp_chk"};

void land_at(Address sp) {
  Thread* thread = this_thread;
  if (thread == nullptr || thread == &unrecorded_thread || !is_recording()) return;
  // A signal handler may jump within itself, or out of the hook that it interrupted.
  if (thread->busy != 0 && (!thread->stack.contains(sp) ||
                            (thread->stack.contains(thread->busy) && sp < thread->busy))) {
    return;
  }
  const Busy busy(*thread, address_of(&sp));
  end_frames_below(*thread, sp);
}

[[noreturn]] void jump(NextSymbol<LongJump>& libc_function, __jmp_buf_tag* target, int value) {
  land_at(stack_pointer_in(target));
  libc_function(target, value);
  __builtin_unreachable();
}

// A C program's C++ plugin brings a C++ library that only the plugin can see.
BeginCatch* find_begin_catch(Module& catcher) {
  constexpr const char* kName = "__cxa_begin_catch";
  if (catcher.begin_catch != nullptr) return catcher.begin_catch;
  auto* found = next_symbol<BeginCatch>(kName);
  if (found == nullptr && catcher.loader_entry != nullptr) {
    found = reinterpret_cast<BeginCatch*>(find_symbol_for(*catcher.loader_entry, kName));
  }
  return catcher.begin_catch = found;
}

}  // namespace

void find_jump_functions() {
  libc_longjmp.load();
  libc_checked_longjmp.load();
}

STINT_EXPORT void longjmp(__jmp_buf_tag* target, int value) noexcept {
  jump(libc_longjmp, target, value);
}

STINT_EXPORT void _longjmp(__jmp_buf_tag* target, int value) noexcept {
  jump(libc_longjmp, target, value);
}

STINT_EXPORT void siglongjmp(__jmp_buf_tag* target, int value) noexcept {
  jump(libc_longjmp, target, value);
}

STINT_EXPORT void __longjmp_chk(__jmp_buf_tag* target, int value) noexcept {
  jump(libc_checked_longjmp, target, value);
}

// The child of a vfork leaves its calls open in the parent's state. This returns to vfork's caller.
extern "C" int stint_after_vfork(long result) {
  land_at(caller_registers().sp);
  return with_errno(result);
}

STINT_EXPORT void* __cxa_begin_catch(void* exception) noexcept {
  const unwind::Registers catcher = caller_registers();
  land_at(catcher.sp);
  if (Thread* thread = this_thread;
      thread != nullptr && thread->busy == 0 && may_have_switched(*thread, catcher.sp)) {
    const Busy busy(*thread, catcher.sp);
    advance(*thread, now());
    follow_stack(*thread, catcher, false);
  }
  return find_begin_catch(module_at(catcher.pc - 1))(exception);
}

}  // namespace stint::runtime
