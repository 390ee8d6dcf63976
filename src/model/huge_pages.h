#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace stint {

// For an array that will be filled at once. Faulting it in by small pages takes longer than that.
template <typename Item>
void reserve_in_huge_pages(std::vector<Item>& items, std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  items.reserve(count);
  void* start = items.data();
  std::size_t size = count * sizeof(Item);
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace stint
