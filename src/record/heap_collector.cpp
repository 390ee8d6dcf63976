#include "record/heap_collector.h"

#include <algorithm>
#include <chrono>

#include "format/clock.h"
#include "record/chore.h"

namespace stint {
namespace {

using namespace std::chrono_literals;

// Reading right behind a thread would keep taking its cache lines away.
constexpr auto kBusyPause = 400us;
constexpr auto kIdlePause = 4ms;
constexpr std::size_t kBacklogEvents = 50'000;

raw::Ticks watermark(const Session& session) {
  const raw::Ticks now = session.now();
  raw::finish_reading_clock();
  return now;
}

}  // namespace

HeapCollector::HeapCollector(const Session& session)
    : session_(session),
      heaps_(session.folder(), session.header(), true),
      thread_([this](const std::stop_token& stop) { collect(stop); }) {}

std::unique_lock<std::mutex> HeapCollector::take_turn() {
  const std::lock_guard queue(turn_);
  return std::unique_lock(mutex_);
}

void HeapCollector::with_heaps(const std::function<void(RawHeaps&)>& use) {
  const auto lock = take_turn();
  if (failure_) std::rethrow_exception(failure_);
  heaps_.find_new_images();
  heaps_.read(watermark(session_));
  use(heaps_);
}

void HeapCollector::collect(const std::stop_token& stop) {
  Chore look{20, 4ms, 200ms};
  Chore save{50, 250ms, 10s};
  std::chrono::microseconds pause = kBusyPause;
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(pause);
    const auto lock = take_turn();
    try {
      look.do_if_due([&] {
        heaps_.find_new_images();
        heaps_.look_at_processes();
      });
      const raw::Ticks until = watermark(session_);
      const std::size_t events = heaps_.read(until);
      save.do_if_due([&] { heaps_.save_checkpoints(until); });
      pause = events == 0 ? std::clamp<std::chrono::microseconds>(2 * pause, kBusyPause, kIdlePause)
                          : (events < kBacklogEvents ? kBusyPause : 0us);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      return;
    }
  }
}

}  // namespace stint
