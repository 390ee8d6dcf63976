#pragma once

#include <vector>

#include "format/heap_log.h"
#include "model/heap.h"
#include "model/warnings.h"

namespace stint {

class HeapSpool;

// A call or a scope, before it has a name.
struct RawHeapFrame {
  raw::Ref scope_name = 0;  // If set, it is a scope, and `code` is where that began.
  raw::HeapLogFrame code{};
  bool operator==(const RawHeapFrame&) const = default;
};

// One image's heap before its stacks have names.
struct RawHeap {
  Heap heap;  // It has one process, and refers to the frames and stacks below.
  std::vector<RawHeapFrame> frames;
  std::vector<HeapStack> stacks;
  raw::Ref allocator = 0;
  const HeapSpool* events = nullptr;
  std::vector<Warning> warnings;
  bool is_blind = false;  // The program's allocator could not be seen.
};

}  // namespace stint
