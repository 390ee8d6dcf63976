// The runtime's few direct dealings with the processor and the system-call ABI. Each processor's
// folder has the same names for the parts that differ.
#pragma once

#include <cerrno>

#include "runtime/address.h"

#if defined(__x86_64__)
#include "runtime/x86_64/cpu.h"
#else
#include "runtime/aarch64/cpu.h"
#endif

#define STINT_EXPORT extern "C" __attribute__((visibility("default")))

namespace stint::runtime {

// A system call's result as libc's wrappers give it.
inline int with_errno(long result) {
  if (result >= 0) return static_cast<int>(result);
  errno = static_cast<int>(-result);
  return -1;
}

// Both processors save it just above the frame pointer of the function that this is inlined into.
[[gnu::always_inline]] inline Address return_address_slot() {
  return address_of(__builtin_frame_address(0)) + kWordBytes;
}

}  // namespace stint::runtime

// What a signal handler returns to.
extern "C" [[gnu::visibility("hidden")]] void stint_signal_return();
