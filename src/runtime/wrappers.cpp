#include "runtime/wrappers.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <threads.h>

#include <utility>

#include "runtime/lock.h"
#include "runtime/next_symbol.h"
#include "runtime/process.h"
#include "runtime/sampler.h"

namespace stint::runtime {
namespace {

// What taking a sample needs beyond the kernel's own frame.
constexpr std::size_t kSamplerStackBytes = 3072;

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  std::size_t stack_bytes;
  std::uint64_t signal_mask;
  bool has_signal_mask;
  ThreadStart* next_free;
};
ThreadStart* free_starts;

ThreadStart* take_start() {
  const Lock lock;
  ThreadStart* start = free_starts;
  if (start == nullptr) return allocate<ThreadStart>();
  free_starts = start->next_free;
  return start;
}

void give_back(ThreadStart* start) {
  const Lock lock;
  start->next_free = free_starts;
  free_starts = start;
}

// Until it attaches, a new thread counts into its creator's block, so no handler may run before.
[[gnu::noinline]] std::pair<void* (*)(void*), void*> attach_started(ThreadStart* boxed) {
  const ThreadStart start = *boxed;
  {
    const Lock lock;
    give_back(boxed);
    attach_thread(start.stack_bytes, address_of(start.routine));
  }
  if (start.has_signal_mask) SignalsBlocked::restore(start.signal_mask);
  return {start.routine, start.argument};
}

// With no local in memory it ends in a jump, and so stays out of the program's backtraces.
void* run_thread(void* boxed) {
  const auto [routine, argument] = attach_started(static_cast<ThreadStart*>(boxed));
  return routine(argument);
}

std::size_t stack_size_in(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

bool sets_signal_mask(const pthread_attr_t* attributes) {
  sigset_t mask;
  return attributes != nullptr && pthread_attr_getsigmask_np(attributes, &mask) == 0;
}

// Calls `int create(routine, argument)` so that the thread attaches before it runs `routine`.
template <typename Create>
int create_attached(const pthread_attr_t* attributes, void* (*routine)(void*), void* argument,
                    Create create) {
  ThreadStart* start = is_recording() ? take_start() : nullptr;
  if (start == nullptr) return create(routine, argument);
  // The thread inherits this mask. glibc's own signals stay open: it may need them meanwhile.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  *start = {routine,
            argument,
            stack_size_in(attributes),
            previous.__val[0],
            !sets_signal_mask(attributes),
            nullptr};
  const int error = create(run_thread, start);
  if (error != 0) give_back(start);
  reclaim_sampling_signal();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return error;
}

NextSymbol<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> libc_pthread_create{
    "pthread_create"};

}  // namespace

void find_thread_functions() { libc_pthread_create.load(); }

STINT_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                void* (*routine)(void*), void* argument) noexcept {
  return create_attached(attributes, routine, argument, [&](void* (*start)(void*), void* data) {
    return libc_pthread_create(thread, attributes, start, data);
  });
}

// The two kinds of routine differ only in how much of the result register counts.
STINT_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  static NextSymbol<int(thrd_t*, thrd_start_t, void*)> create{"thrd_create"};
  return create_attached(nullptr, reinterpret_cast<void* (*)(void*)>(address_of(routine)), argument,
                         [&](void* (*start)(void*), void* data) {
                           return create(thread, reinterpret_cast<thrd_start_t>(address_of(start)),
                                         data);
                         });
}

// The sampler's stack stands in while the program has none, or one that a sample would overflow.
// The program sees only its own.
STINT_EXPORT int sigaltstack(const stack_t* wanted, stack_t* previous) noexcept {
  static thread_local stack_t programs_own = {nullptr, SS_DISABLE, 0};
  const stack_t own =
      sampler_signal_stack(this_thread != nullptr ? *this_thread : unrecorded_thread);
  const stack_t request = wanted != nullptr ? *wanted : programs_own;
  if (with_errno(system_call(SYS_sigaltstack, wanted, previous)) < 0) return -1;
  if (own.ss_sp == nullptr) return 0;
  if (previous != nullptr && previous->ss_sp == own.ss_sp) *previous = programs_own;
  if (wanted == nullptr) return 0;

  const bool is_disabled = (request.ss_flags & SS_DISABLE) != 0;
  programs_own = is_disabled ? stack_t{nullptr, SS_DISABLE, 0} : request;
  if (programs_own.ss_size < getauxval(AT_MINSIGSTKSZ) + kSamplerStackBytes) {
    system_call(SYS_sigaltstack, &own, nullptr);
  }
  return 0;
}

// AddressSanitizer would stop the program on finding that a library was loaded before it.
STINT_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }

STINT_EXPORT int dlclose(void* handle) noexcept {
  static NextSymbol<int(void*)> close_library{"dlclose"};
  const int result = close_library(handle);
  __atomic_fetch_add(&image->dlclose_calls, 1, __ATOMIC_RELAXED);
  if (is_recording()) retire_unloaded_modules();
  return result;
}

}  // namespace stint::runtime
