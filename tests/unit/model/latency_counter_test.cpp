#include "model/latency_counter.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

namespace stint {
namespace {

RC_GTEST_PROP(LatencyCounter, AgreesWithAddingEachCall, (std::uint32_t seed)) {
  std::mt19937_64 random(seed);
  LatencyCounter counter;
  Latency expected;
  for (int kind = 0; kind < 5; ++kind) {
    const auto duration = static_cast<Cost>(random() >> (1 + random() % 63));
    const std::size_t repeats = 1 + random() % 600;
    expected.add(duration, repeats);
    for (std::size_t call = 0; call < repeats; ++call) counter.add(duration);
  }
  RC_ASSERT(std::move(counter).finish() == expected);
}

}  // namespace
}  // namespace stint
