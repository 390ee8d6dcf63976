// The field numbers of the heap's types. A number is never changed or reused.
#pragma once

#include "model/heap.h"
#include "store/heap_chunks.h"
#include "store/schema.h"

namespace stint {

template <>
struct Schema<HeapFrame> {
  static void fields(auto field) {
    field(1, &HeapFrame::function);
    field(2, &HeapFrame::module);
    field(3, &HeapFrame::file);
    field(4, &HeapFrame::line);
    field(5, &HeapFrame::kind);
  }
};

template <>
struct Schema<HeapStack> {
  static void columns(auto column) {
    column(1, Delta{&HeapStack::parent});
    column(2, &HeapStack::frame);
  }
};

template <>
struct Schema<HeapAmounts> {
  static void fields(auto field) {
    field(1, &HeapAmounts::allocations);
    field(2, &HeapAmounts::allocated_bytes);
    field(3, &HeapAmounts::temporaries);
    field(4, &HeapAmounts::peak_bytes);
    field(5, &HeapAmounts::unfreed_blocks);
    field(6, &HeapAmounts::unfreed_bytes);
  }
};

template <>
struct Schema<HeapSite> {
  static void columns(auto column) {
    column(1, Delta{&HeapSite::stack});
    column(2, &HeapSite::growth_bytes);
    column(3, &HeapSite::growth_periods);
    Schema<HeapAmounts>::fields([&](message::Tag tag, auto member) {
      column(32 + tag, Within{&HeapSite::amounts, member});
    });
  }
};

template <>
struct Schema<SizeCount> {
  static void columns(auto column) {
    column(1, Delta{&SizeCount::size});
    column(2, &SizeCount::count);
  }
};

template <>
struct Schema<HeapCalls> {
  static void fields(auto field) {
    field(1, &HeapCalls::count);
    field(2, &HeapCalls::timed);
    field(3, &HeapCalls::time);
    field(4, &HeapCalls::sizes);
    field(5, &HeapCalls::latencies);
  }
};

template <>
struct Schema<HeapPoint> {
  static void columns(auto column) {
    column(1, Delta{&HeapPoint::calls});
    column(2, Delta{&HeapPoint::time});
    column(3, Delta{&HeapPoint::live_bytes});
    column(4, Delta{&HeapPoint::highest_bytes});
    column(5, Delta{&HeapPoint::resident_bytes});
    for (message::Tag size = 0; size < kTopSizes; ++size) {
      column(32 + size, Delta{Within{&HeapPoint::size_bytes, size}});
    }
  }
};

template <>
struct Schema<HeapHistory> {
  static void fields(auto field) {
    field(1, &HeapHistory::sizes);
    field(2, &HeapHistory::points);
  }
};

template <>
struct Schema<HeapFinding> {
  static void fields(auto field) {
    field(1, &HeapFinding::kind);
    field(2, &HeapFinding::count);
    field(3, &HeapFinding::record);
    field(4, &HeapFinding::address);
    field(5, &HeapFinding::other_address);
    field(6, &HeapFinding::threads);
    field(7, &HeapFinding::stack);
    field(8, &HeapFinding::allocated_at);
    field(9, &HeapFinding::freed_at);
  }
};

template <>
struct Schema<HeapProcess> {
  static void fields(auto field) {
    field(1, &HeapProcess::id);
    field(2, &HeapProcess::command);
    field(3, &HeapProcess::allocator);
    field(4, &HeapProcess::amounts);
    field(5, &HeapProcess::usable_bytes);
    field(6, &HeapProcess::peak_usable_bytes);
    field(7, &HeapProcess::peak_resident_bytes);
    field(8, &HeapProcess::threads);
    field(9, &HeapProcess::cross_thread_frees);
  }
};

// The summary. Frames, stacks, sites and events have chunks of their own.
template <>
struct Schema<Heap> {
  static void fields(auto field) {
    field(1, &Heap::total);
    field(2, &Heap::calls);
    field(3, &Heap::history);
    field(4, &Heap::findings);
    field(5, &Heap::processes);
  }
};

template <>
struct Schema<HeapEvent> {
  static void columns(auto column) {
    column(1, &HeapEvent::function);
    column(2, &HeapEvent::kind);
    column(3, &HeapEvent::timing);
    column(4, Delta{&HeapEvent::thread});
    column(5, Delta{&HeapEvent::address});
    column(6, &HeapEvent::size);
    column(7, &HeapEvent::argument);
    column(8, Delta{&HeapEvent::time});
    column(9, &HeapEvent::duration);
    column(10, &HeapEvent::stack);
  }
};

template <>
struct Schema<HeapEventBatch> {
  static void fields(auto field) {
    field(1, &HeapEventBatch::process);
    field(2, &HeapEventBatch::events);
  }
};

}  // namespace stint
