#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

#include "model/heap_builder.h"
#include "model/heap_merger.h"

namespace stint {
namespace {

HeapEvent heap_call(HeapFunction function, std::uint64_t address, std::uint64_t size = 0,
                    StackId stack = kNoStack, std::int32_t thread = 1) {
  return {.address = address, .size = size, .stack = stack, .thread = thread, .function = function};
}

Heap heap_after(const std::vector<HeapEvent>& events) {
  HeapBuilder builder({});
  builder.add(events);
  return builder.heap();
}

// Dense and odd addresses, large blocks, and enough pages that freed ones are swept away.
TEST(LiveBlocks, AgreesWithAMap) {
  std::mt19937_64 random(1);
  LiveBlocks blocks(5);
  std::map<std::uint64_t, std::uint64_t> expected;
  std::vector<std::uint64_t> addresses(500);
  for (int step = 0; step < 250'000; ++step) {
    std::uint64_t& address = addresses[random() % addresses.size()];
    const auto released = blocks.release(address, kNoStack);
    const auto known = expected.extract(address);
    ASSERT_EQ(released.has_value(), !known.empty());
    ASSERT_TRUE(!released || released->size == known.mapped());
    address = random() % (step % 2 == 0 ? 4000 : std::uint64_t{1} << 40);
    const std::uint64_t size = random() % 1500;
    ASSERT_EQ(blocks.insert(address, {.size = size}), expected.emplace(address, size).second);
  }
}

TEST(HeapBuilder, KnowsWhoHeldThePeak) {
  std::mt19937_64 random(2);
  std::vector<HeapEvent> events;
  std::map<std::uint64_t, HeapEvent> live;
  std::array<std::uint64_t, 5> held{};
  std::array<std::uint64_t, 5> at_peak{};
  const auto sum = [](const auto& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0UL);
  };
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t address = 16 * (1 + random() % 200);
    if (const auto block = live.extract(address)) {
      events.push_back(heap_call(HeapFunction::free, address));
      held[block.mapped().stack] -= block.mapped().size;
      continue;
    }
    events.push_back(heap_call(HeapFunction::malloc, address, random() % 2000, random() % 5));
    live[address] = events.back();
    held[events.back().stack] += events.back().size;
    if (sum(held) > sum(at_peak)) at_peak = held;
  }
  const Heap heap = heap_after(events);
  EXPECT_EQ(heap.total.peak_bytes, sum(at_peak));
  EXPECT_EQ(std::ranges::max(heap.history.points, {}, &HeapPoint::highest_bytes).highest_bytes,
            sum(at_peak));
  for (const HeapSite& site : heap.sites) {
    EXPECT_EQ(site.amounts.peak_bytes, at_peak[site.stack]);
    EXPECT_EQ(site.amounts.unfreed_bytes, held[site.stack]);
  }
}

TEST(HeapBuilder, LetsAnotherThreadHaveTheAddressThatAReallocLeft) {
  HeapEvent moved = heap_call(HeapFunction::realloc, 64, 100);
  moved.argument = 16;
  const Heap heap = heap_after({heap_call(HeapFunction::malloc, 16, 10),
                                {.address = 16, .thread = 1, .kind = HeapEvent::Kind::resize_begun},
                                heap_call(HeapFunction::malloc, 16, 7, kNoStack, 2),
                                moved});
  EXPECT_EQ(heap.total.unfreed_bytes, 107U);
  EXPECT_TRUE(heap.findings.empty());
}

TEST(HeapBuilder, EstimatesTimeWithoutMultiplyingAStall) {
  std::vector<HeapEvent> events(101, heap_call(HeapFunction::free, 0));
  events[0].timing = events[1].timing = HeapEvent::Timing::timed_at_random;
  events[0].duration = 10;
  events[1].duration = 5'000'000;
  EXPECT_EQ(heap_after(events).calls[1].time, 5'000'000 + 100 * 10);
}

TEST(HeapMerger, SumsAmountsAndKeepsTheHighestPeak) {
  HeapMerger merger;
  for (const std::uint64_t size : {30, 50, 20}) {
    Heap heap = heap_after({heap_call(HeapFunction::malloc, 16, size, 0)});
    heap.frames = {{size == 50 ? "large" : "small", "", "", 0}};
    heap.stacks = {{}};
    merger.add(heap);
  }
  const Heap sum = std::move(merger).finish();
  EXPECT_EQ(sum.total, (HeapAmounts{3, 100, 0, 50, 3, 100}));
  ASSERT_EQ(sum.sites.size(), 2U);
  EXPECT_EQ(sum.sites[0].amounts, (HeapAmounts{2, 50, 0, 0, 2, 50}));
}

TEST(HeapMerger, EqualPeaksDoNotDependOnTheOrder) {
  Heap one = heap_after({heap_call(HeapFunction::malloc, 16, 8)});
  Heap two =
      heap_after({heap_call(HeapFunction::malloc, 16, 4), heap_call(HeapFunction::malloc, 32, 4)});
  one.processes.front().id = 1;
  two.processes.front().id = 2;
  for (const auto& [first, second] : {std::pair(&one, &two), std::pair(&two, &one)}) {
    HeapMerger merger;
    merger.add(*first);
    merger.add(*second);
    EXPECT_EQ(std::move(merger).finish().history, one.history);
  }
}

}  // namespace
}  // namespace stint
