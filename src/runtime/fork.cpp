#include "runtime/fork.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cstdarg>

#include "runtime/fibers.h"
#include "runtime/frames.h"
#include "runtime/lock.h"
#include "runtime/next_symbol.h"
#include "runtime/process.h"
#include "runtime/sampler.h"
#include "runtime/sandbox.h"

namespace stint::runtime {
namespace {

// The thread's state is shared with the parent, which goes on changing it, so the child works from
// this private copy.
struct BeforeFork {
  std::uint64_t signal_mask;
  StackRange stack;
  const Frame* root;
  const Frame* top;
  bool was_busy;
  bool was_recording;
};
thread_local BeforeFork before_fork;
thread_local bool is_in_fork;  // In a static program, fork itself calls the wrapper of _Fork.

using Clone = int(int (*)(void*), void*, int, void*, ...);

NextSymbol<pid_t()> libc_fork_without_handlers{"_Fork"};
NextSymbol<Clone> libc_clone{"clone"};
NextSymbol<long(long, long, long, long, long, long, long)> libc_syscall{"syscall"};

// The Lock is not held across the fork: a thread that holds one of libc's locks may be waiting for
// it. Whatever it guards is consistent at every instant anyway, for the sake of lock-free readers.
void prepare_fork() {
  before_fork.was_recording = is_recording();
  if (!before_fork.was_recording) return;
  const Thread& thread = current_thread();
  before_fork = {SignalsBlocked::block(), thread.stack, thread.frames, thread.top,
                 thread.busy != 0,        true};
}

void resume_parent() {
  if (before_fork.was_recording) SignalsBlocked::restore(before_fork.signal_mask);
}

// Their calls were counted in the parent.
void inherit_frames(Thread& thread) {
  if (thread.busy != 0 || before_fork.root == nullptr) return;
  for (const Frame* frame = before_fork.root + 1; frame <= before_fork.top; ++frame) {
    if (!reopen_frame(thread, *frame)) return;
  }
}

void start_child() {
  if (on_fork_in_child != nullptr) on_fork_in_child();
  Lock::reset_after_fork();
  if (before_fork.was_recording) {
    forget_threads();
    forget_call_trees();
    forget_fibers();
    forget_module_records();
    if (start_image(before_fork.stack, true)) inherit_frames(*this_thread);
    // A signal handler that forked will return into a hook that still points at the old arena.
    if (!before_fork.was_busy) release_inherited_arena();
  }
  resume_parent();
}

template <typename Fork>
long fork_without_handlers(Fork fork) {
  prepare_fork();
  const long child = fork();
  if (child == 0) {
    start_child();
  } else {
    resume_parent();
  }
  return child;
}

[[gnu::noinline]] long fork_by_system_call(long number, long a, long b, long c, long d, long e) {
  return fork_without_handlers([=] { return libc_syscall(number, a, b, c, d, e, 0L); });
}

[[gnu::noinline]] long set_mask_but_sampler(long how, long mask, long previous, long bytes) {
  const int result = with_errno(system_call(SYS_rt_sigprocmask, how, mask, previous, bytes));
  const std::uint64_t sampler = std::uint64_t{1} << (kSamplingSignal - 1);
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &sampler, nullptr, sizeof(sampler));
  return result;
}

struct CloneStart {
  int (*routine)(void*);
  void* argument;
};

int run_cloned_process(void* boxed) {
  before_fork.root = nullptr;  // It starts on a new stack, with no calls open.
  start_child();
  const auto& start = *static_cast<const CloneStart*>(boxed);
  return start.routine(start.argument);
}

// It shares its creator's thread-local storage, or has one that libc knows nothing of.
int run_cloned_thread(void* boxed) {
  const CloneStart start = *static_cast<const CloneStart*>(boxed);
  idle_patched_code();
  return start.routine(start.argument);
}

}  // namespace

void (*on_fork_in_child)();

void follow_forks() {
  const auto leave = [] { is_in_fork = false; };
  pthread_atfork([] { is_in_fork = true; }, leave, leave);
  pthread_atfork(prepare_fork, resume_parent, start_child);
}

void find_fork_functions() {
  libc_clone.load();
  libc_syscall.load();
  libc_fork_without_handlers.load();
}

STINT_EXPORT pid_t _Fork() noexcept {
  if (is_in_fork) return libc_fork_without_handlers();
  return static_cast<pid_t>(fork_without_handlers(libc_fork_without_handlers.load()));
}

STINT_EXPORT int clone(int (*routine)(void*), void* stack, int flags, void* argument,
                       ...) noexcept {
  va_list rest;
  va_start(rest, argument);
  void* const parent_tid = va_arg(rest, void*);
  void* const tls = va_arg(rest, void*);
  void* const child_tid = va_arg(rest, void*);
  va_end(rest);
  if (!is_recording() || routine == nullptr || stack == nullptr) {
    return libc_clone(routine, stack, flags, argument, parent_tid, tls, child_tid);
  }

  // On the child's stack, as the child may start after this frame has gone.
  auto* start = static_cast<CloneStart*>(stack) - 1;
  *start = {routine, argument};
  if ((flags & (CLONE_VM | CLONE_SETTLS)) != 0) {
    note_problem(raw::Problem::shared_thread_state);
    return libc_clone(run_cloned_thread, start, flags, start, parent_tid, tls, child_tid);
  }
  return static_cast<int>(fork_without_handlers([&] {
    return libc_clone(run_cloned_process, start, flags, start, parent_tid, tls, child_tid);
  }));
}

// libc's takes six arguments whatever it was given. All but forks go on by a tail call, since some
// return on another stack.
STINT_EXPORT long stint_syscall(long number, long a, long b, long c, long d, long e,
                                long f) asm("syscall");
long stint_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_seccomp) before_seccomp(a, c);
  // libc's own functions refuse the sampler's signal; these would reset or block it.
  if (number == SYS_rt_sigaction && a == kSamplingSignal && is_recording()) b = 0;
  if (number == SYS_rt_sigprocmask && b != 0 && is_recording())
    return set_mask_but_sampler(a, b, c, d);
  const auto copies_memory = [](std::uint64_t flags) { return (flags & CLONE_VM) == 0; };
#ifdef SYS_fork
  if (number == SYS_fork) return fork_by_system_call(number, a, b, c, d, e);
#endif
  if ((number == SYS_clone && copies_memory(a) && b == 0) ||
      (number == SYS_clone3 && is_readable(a) && copies_memory(word_at(a)))) {
    return fork_by_system_call(number, a, b, c, d, e);
  }
  return libc_syscall.load()(number, a, b, c, d, e, f);
}

}  // namespace stint::runtime
