#include "model/latency.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cstdlib>

namespace stint {
namespace {

RC_GTEST_PROP(Latency, MedianIsWithinOnePercent, ()) {
  auto durations =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<Cost>>(rc::gen::nonNegative<Cost>()));
  Latency latency;
  for (const Cost duration : durations) latency.add(duration);
  std::sort(durations.begin(), durations.end());
  const Cost median = durations[(durations.size() - 1) / 2];
  RC_ASSERT(std::abs(latency.percentile(0.5) - median) <= median / 100);
  RC_ASSERT(latency.minimum == durations.front());
  RC_ASSERT(latency.maximum == durations.back());
}

RC_GTEST_PROP(Latency, PartsAddUpToTheWhole,
              (const std::vector<std::vector<std::uint16_t>>& parts)) {
  Latency whole;
  Latency sum;
  for (const auto& durations : parts) {
    Latency part;
    for (const Cost duration : durations) {
      part.add(duration);
      whole.add(duration);
    }
    sum.add(part);
  }
  RC_ASSERT(sum == whole);
}

}  // namespace
}  // namespace stint
