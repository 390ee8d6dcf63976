#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "record/session.h"
#include "store/raw_heap/raw_heaps.h"

namespace stint {

// Drains the heap logs of a session's programs, on a thread of its own.
class HeapCollector {
 public:
  explicit HeapCollector(const Session& session);

  // Catches up with the programs, and holds still while `use` reads the heaps. The programs' logs
  // grow meanwhile. Throws if collecting has failed.
  void with_heaps(const std::function<void(RawHeaps&)>& use);

 private:
  std::unique_lock<std::mutex> take_turn();
  void collect(const std::stop_token& stop);

  const Session& session_;
  // Held while waiting for `mutex_`, so that neither thread can starve the other.
  std::mutex turn_;
  std::mutex mutex_;
  RawHeaps heaps_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace stint
