// Samples each thread's stack as it uses CPU time, to divide the time of timed frames among the
// untimed code beneath them.
#pragma once

#include <csignal>

#include "runtime/thread.h"

namespace stint::runtime {

inline constexpr int kSamplingSignal = 33;  // glibc's SIGSETXID, which applies setuid to threads.

// Turns sampling on or off for all threads, present and future, as far as the session allows.
void set_sampling(bool on);

// Both are called by the thread itself.
void start_sampling_thread(Thread& thread);
void stop_sampling_thread(Thread& thread);

// glibc installs its own handler for the sampler's signal when the first thread is created.
void reclaim_sampling_signal();

// The alternate signal stack that the sampler uses while the program has set none of its own.
stack_t sampler_signal_stack(const Thread& thread);

}  // namespace stint::runtime
