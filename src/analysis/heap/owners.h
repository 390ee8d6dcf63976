// The heap by the program's own lines that allocate, and as trees for flame graphs.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "analysis/flame.h"
#include "analysis/heap/leaks.h"

namespace stint {

// The sites that share their innermost frame outside the libraries.
struct HeapOwner {
  const HeapFrame* frame = nullptr;
  HeapAmounts amounts = {};
  HeapAmounts leaks = {};           // Of those sites whose leftovers are leaks.
  std::uint64_t steady_growth = 0;  // Bytes, of those that grew through most of the second half.
};

// The most bytes allocated first. Sites without a stack have no owner.
std::vector<HeapOwner> heap_owners(const Heap& heap, std::span<const Leftover> leftovers);

// The stacks, with the lines of one function merged. Functions are indexes into Heap::frames.
std::vector<FlamePath> heap_paths(const Heap& heap,
                                  const std::function<std::uint64_t(std::size_t site)>& weight);

}  // namespace stint
