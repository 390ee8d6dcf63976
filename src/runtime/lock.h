#pragma once

#include <csignal>
#include <cstdint>

#include "runtime/cpu.h"

namespace stint::runtime {

// Blocks every signal that can wait, for as long as it lives.
class SignalsBlocked {
 public:
  // The kernel kills a thread that faults, or meets a seccomp trap, with that signal blocked.
  static constexpr std::uint64_t kMask =
      ~(1ULL << (SIGSEGV - 1) | 1ULL << (SIGBUS - 1) | 1ULL << (SIGSYS - 1));

  SignalsBlocked() : previous_(block()) {}
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { restore(previous_); }

  static std::uint64_t block();
  static void restore(std::uint64_t mask);

 private:
  std::uint64_t previous_;
};

// The runtime's one lock, for slow paths. A thread may take it again. Since signals are blocked
// meanwhile, and its holder waits for nothing else, it is safe to take anywhere.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  static void reset_after_fork();
};

// Makes calls into libc invisible to the hooked function: its vector registers and errno are kept.
// Only functions that neither lock nor allocate may be called.
class LibcCall {
 public:
  LibcCall();
  LibcCall(const LibcCall&) = delete;
  LibcCall& operator=(const LibcCall&) = delete;
  ~LibcCall();

 private:
  Lock lock_;  // Guards the save area, which is too large for a signal or fiber stack.
  int errno_;
};

}  // namespace stint::runtime
