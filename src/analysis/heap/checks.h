// Checks of where blocks lie. They need every event.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "model/heap.h"
#include "model/heap_builder.h"

namespace stint {

struct HeapChecks {
  std::uint64_t alignment = 0;  // 0 for no check.
  std::uint64_t offset = 0;     // Of the address from that alignment.
  bool overlap = false;
  std::uint64_t header = 0;  // Bytes before each block that belong to it.
  bool cache_lines = false;

  bool any() const { return alignment != 0 || overlap || cache_lines; }
};

// Replays Heap::events, with an observer for each process. Returns what could not be read.
std::vector<Warning> replay_heap(const Heap& heap,
                                 const std::function<std::unique_ptr<HeapObserver>()>& observer);

// Adds to the heap's findings, and to `warnings`.
void check_addresses(Heap& heap, const HeapChecks& checks, std::vector<Warning>& warnings);

}  // namespace stint
