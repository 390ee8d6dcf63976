#include "store/raw_heap/spool.h"

#include <zstd.h>

#include <algorithm>

namespace stint {

// Finer times, and the durations of the few calls that were timed at random, are noise that would
// take more room than all the rest.
void HeapSpool::add(std::span<const HeapEvent> events) {
  constexpr Cost kTimeStep = 10'000;
  for (HeapEvent event : events) {
    event.time -= event.time % kTimeStep;
    if (event.timing == HeapEvent::Timing::timed_at_random) {
      event.timing = HeapEvent::Timing::untimed;
      event.duration = 0;
    }
    if (event.kind != HeapEvent::Kind::release_timed) {
      batch_.events.push_back(event);
    } else if (event.timing == HeapEvent::Timing::timed) {
      const auto release =
          std::find_if(batch_.events.rbegin(), batch_.events.rend(),
                       [&](const auto& call) { return call.thread == event.thread; });
      if (release == batch_.events.rend()) continue;
      release->timing = event.timing;
      release->duration = event.duration;
    }
  }
  if (batch_.events.size() >= HeapEventBatch::kUsualEvents) spill(kHeldBack);
}

void HeapSpool::spill(std::size_t held_back) {
  if (batch_.events.size() <= held_back) return;
  const std::vector<HeapEvent> rest(batch_.events.end() - static_cast<std::ptrdiff_t>(held_back),
                                    batch_.events.end());
  batch_.events.resize(batch_.events.size() - held_back);
  const std::string payload = encode_heap_events(batch_);
  std::string stored(ZSTD_compressBound(payload.size()), '\0');
  stored.resize(ZSTD_compress(stored.data(), stored.size(), payload.data(), payload.size(), 1));
  pieces_.push_back({file_.size(), stored.size(), payload.size()});
  file_.append(stored);
  batch_.events = rest;
}

void HeapSpool::flush() {
  spill(0);
  batch_.events.shrink_to_fit();
}

void HeapSpool::read(const std::function<void(std::span<HeapEvent>)>& sink) const {
  for (const Piece& piece : pieces_) {
    std::string stored(piece.stored_bytes, '\0');
    std::string payload(piece.bytes, '\0');
    file_.read(piece.offset, stored);
    ZSTD_decompress(payload.data(), payload.size(), stored.data(), stored.size());
    HeapEventBatch batch = decode_heap_events(payload);
    sink(batch.events);
  }
}

}  // namespace stint
