#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "model/heap.h"

namespace stint {

struct SizeHistogram {
  static constexpr std::size_t kTop = 10;
  static constexpr std::uint64_t kBinBytes = 16;
  static constexpr std::array<std::uint64_t, 3> kThresholds = {64, 1024, 4096};

  std::string_view function;  // "all" for every allocation.
  std::uint64_t allocations = 0;
  std::vector<SizeCount> top;
  std::array<std::uint64_t, kThresholds.size()> at_most{};
  std::vector<SizeCount> bins;  // By their lowest size; none is empty.
};

// One for all allocations, and then one for each function that made any.
std::vector<SizeHistogram> size_histograms(const Heap& heap);

}  // namespace stint
