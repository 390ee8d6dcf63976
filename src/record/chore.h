// Recurring work whose cost grows with the recording, and must stay a small share of the time.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>

#include "format/clock.h"

namespace stint {

inline std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::nanoseconds(raw::nanoseconds(time));
}

// Returns false, at once, if a stop is requested.
inline bool sleep_unless_stopped(const std::stop_token& stop, std::chrono::nanoseconds pause) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, pause,
                                                 [&] { return stop.stop_requested(); });
}

struct Chore {
  int pause_over_work = 0;
  std::chrono::nanoseconds shortest_pause{};
  std::chrono::nanoseconds longest_pause{};
  std::chrono::steady_clock::time_point due{};

  void do_if_due(auto work) {
    if (std::chrono::steady_clock::now() < due) return;
    const auto start = thread_cpu_time();
    work();
    const auto pause = (thread_cpu_time() - start) * pause_over_work;
    due = std::chrono::steady_clock::now() + std::clamp(pause, shortest_pause, longest_pause);
  }
};

}  // namespace stint
