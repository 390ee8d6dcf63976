#include "model/heap.h"

#include <bit>

namespace stint {

std::string_view name_of(HeapFunction function) {
  static constexpr std::array<std::string_view, kHeapFunctions> kNames = {
      "malloc",          "free",
      "realloc",         "calloc",
      "memalign",        "posix_memalign",
      "valloc",          "pvalloc",
      "aligned_alloc",   "reallocarray",
      "operator new",    "operator new[]",
      "operator delete", "operator delete[]",
      "strdup",          "strndup"};
  return kNames.at(static_cast<std::size_t>(function));
}

HeapAmounts& HeapAmounts::operator+=(const HeapAmounts& other) {
  allocations += other.allocations;
  allocated_bytes += other.allocated_bytes;
  temporaries += other.temporaries;
  peak_bytes += other.peak_bytes;
  unfreed_blocks += other.unfreed_blocks;
  unfreed_bytes += other.unfreed_bytes;
  return *this;
}

// A cache may fill for much of the run, but a leak is still growing at the end.
unsigned steadiness(const HeapSite& site) {
  constexpr unsigned kStillGrowing = 2;
  const bool grew_last = site.growth_periods >> (kGrowthPeriods - 1) != 0;
  return site.growth_bytes == 0
             ? 0
             : std::popcount(site.growth_periods) + (grew_last ? kStillGrowing : 0);
}

HeapSite& HeapSite::operator+=(const HeapSite& other) {
  // Sites that rise and fall by turns must not add up to steady growth.
  const auto rank = [](const HeapSite& site) {
    return std::pair(steadiness(site), site.growth_periods);
  };
  if (rank(other) > rank(*this)) growth_periods = other.growth_periods;
  amounts += other.amounts;
  growth_bytes += other.growth_bytes;
  return *this;
}

std::uint64_t largest_in_class(std::size_t index) {
  return index + 4 < 64 ? std::uint64_t{16} << index : ~std::uint64_t{0};
}

unsigned size_class(std::uint64_t size) {
  return size <= 16 ? 0 : static_cast<unsigned>(std::bit_width(size - 1)) - 4;
}

std::vector<const HeapFrame*> frames_of(const Heap& heap, StackId stack) {
  std::vector<const HeapFrame*> frames;
  for (; stack != kNoStack; stack = heap.stacks[stack].parent)
    frames.push_back(&heap.frames[heap.stacks[stack].frame]);
  return frames;
}

}  // namespace stint
