#include "runtime/lock.h"

#include <linux/futex.h>

#include <atomic>
#include <cerrno>

namespace stint::runtime {
namespace {

enum LockState : int { kFree, kHeld, kContended };

std::atomic<int> lock_state;
std::uint64_t mask_before_lock;
thread_local unsigned lock_depth;
VectorRegisters saved_vectors;

}  // namespace

std::uint64_t SignalsBlocked::block() {
  std::uint64_t previous = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &kMask, &previous, sizeof(kMask));
  return previous;
}

void SignalsBlocked::restore(std::uint64_t mask) {
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof(mask));
}

Lock::Lock() {
  if (lock_depth > 0) {
    ++lock_depth;
    return;
  }
  const std::uint64_t mask = SignalsBlocked::block();
  int expected = kFree;
  if (!lock_state.compare_exchange_strong(expected, kHeld)) {
    while (lock_state.exchange(kContended) != kFree) {
      system_call(SYS_futex, &lock_state, FUTEX_WAIT_PRIVATE, kContended, nullptr);
    }
  }
  lock_depth = 1;
  mask_before_lock = mask;
}

Lock::~Lock() {
  if (--lock_depth > 0) return;
  const std::uint64_t mask = mask_before_lock;
  if (lock_state.exchange(kFree) == kContended) {
    system_call(SYS_futex, &lock_state, FUTEX_WAKE_PRIVATE, 1);
  }
  SignalsBlocked::restore(mask);
}

void Lock::reset_after_fork() { lock_state = kFree; }

LibcCall::LibcCall() : errno_(errno) { saved_vectors.save(); }

LibcCall::~LibcCall() {
  saved_vectors.restore();
  errno = errno_;
}

}  // namespace stint::runtime
