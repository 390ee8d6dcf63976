#include "analysis/heap/sizes.h"

#include "model/heap_history.h"
#include "model/heap_merger.h"

namespace stint {
namespace {

SizeHistogram histogram_of(std::string_view function, const std::vector<SizeCount>& sizes) {
  SizeHistogram histogram;
  histogram.function = function;
  histogram.top = commonest(sizes, SizeHistogram::kTop);
  for (const auto [size, count] : sizes) {
    histogram.allocations += count;
    for (std::size_t i = 0; i < histogram.at_most.size(); ++i)
      if (size <= SizeHistogram::kThresholds[i]) histogram.at_most[i] += count;
    const std::uint64_t bin = size - size % SizeHistogram::kBinBytes;
    if (histogram.bins.empty() || histogram.bins.back().size != bin)
      histogram.bins.push_back({bin});
    histogram.bins.back().count += count;
  }
  return histogram;
}

}  // namespace

std::vector<SizeHistogram> size_histograms(const Heap& heap) {
  std::vector<SizeHistogram> histograms(1);
  std::vector<SizeCount> all;
  for (std::size_t function = 0; function < kHeapFunctions; ++function) {
    const std::vector<SizeCount>& sizes = heap.calls[function].sizes;
    if (sizes.empty()) continue;
    histograms.push_back(histogram_of(name_of(static_cast<HeapFunction>(function)), sizes));
    all = add_sizes(all, sizes);
  }
  histograms.front() = histogram_of("all", all);
  return histograms;
}

}  // namespace stint
