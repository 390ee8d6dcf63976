#pragma once

#include <utility>
#include <vector>

#include "format/heap_log.h"
#include "model/heap.h"
#include "model/warnings.h"

namespace stint {

class HeapSpool;

// A node in the tree of an image's stacks, before they have names.
struct RawHeapStack {
  StackId parent = kNoStack;
  raw::Ref scope_name = 0;  // If set, it is a scope, and `code` is where that began.
  raw::HeapLogFrame code{};

  bool operator==(const RawHeapStack&) const = default;
  template <typename Hash>
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend Hash AbslHashValue(Hash hash, const RawHeapStack& stack) {
    return Hash::combine(std::move(hash), stack.parent, stack.scope_name, stack.code.owner,
                         stack.code.address);
  }
};

// One image's heap before its stacks have names.
struct RawHeap {
  Heap heap;  // It has one process and no frames, and refers to the stacks below.
  std::vector<RawHeapStack> stacks;
  raw::Ref allocator = 0;
  const HeapSpool* events = nullptr;
  std::vector<Warning> warnings;
  bool is_blind = false;  // The program's allocator could not be seen.
};

}  // namespace stint
