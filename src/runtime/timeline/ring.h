// The pages that this image's threads write events into. A page is used again once the collector
// has drained it or, in a flight recorder, once it is among the oldest.
#pragma once

#include "format/events.h"
#include "runtime/thread.h"

namespace stint::runtime {

struct PageStart {
  std::uint32_t lane;
  std::uint64_t follows;
  raw::Ticks time;
  raw::Ticks restated_at;
  bool restates;
};

// Null if there is none. `may_wait` allows waiting for a collector that is at work but behind.
raw::EventPage* take_page(Thread& thread, bool may_wait);
void open_page(raw::EventPage& page, const PageStart& start);
void close_page(raw::EventPage& page, raw::Ticks end);

// A new image gets a ring of its own.
void forget_ring();

}  // namespace stint::runtime
