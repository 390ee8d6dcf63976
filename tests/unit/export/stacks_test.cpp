#include "export/stacks.h"

#include <gtest/gtest.h>

#include <map>
#include <string>

namespace stint {
namespace {

using Amounts = std::map<std::string, std::vector<std::int64_t>>;

Amounts amounts_by_stack(const Stacks& stacks) {
  Amounts amounts;
  for_each_stack(stacks, [&](std::span<const FunctionId> stack, const StackNode& node) {
    std::string text;
    for (const FunctionId function : stack) text += "/" + stacks.functions[function].name;
    amounts[text].assign(node.amounts.begin(), node.amounts.begin() + stacks.measures.size());
  });
  return amounts;
}

TEST(Stacks, RunsAreAveragedAndUntimedCallsAreKept) {
  Profile profile;
  profile.runs = 2;
  profile.functions = {{"main", "", ""}, {"tiny", "", ""}};
  Thread& thread = profile.threads.emplace_back();
  thread.nodes = {{.function = 0, .calls = 2, .self = 5},
                  {.parent = 0, .function = 1, .calls = 8, .self = 7}};
  thread.functions = {{1, 1000, {}}};
  const Amounts expected = {{"/main", {1, 3}}, {"/main/tiny", {4, 3}}, {"/tiny", {500, 0}}};
  EXPECT_EQ(amounts_by_stack(time_stacks(profile)), expected);
}

TEST(Stacks, HeapSitesOfOneFunctionMerge) {
  Heap heap;
  heap.frames = {{"main", "app", "a.c", 3}, {"load", "app", "a.c", 8}, {"load", "app", "a.c", 9}};
  heap.stacks = {{kNoStack, 0}, {0, 1}, {0, 2}};
  heap.sites = {
      {1, {.allocations = 2, .allocated_bytes = 64, .peak_bytes = 32}},
      {2, {.allocations = 1, .allocated_bytes = 8, .unfreed_blocks = 1, .unfreed_bytes = 8}},
      {kNoStack, {.allocations = 1, .allocated_bytes = 5}}};
  const Amounts expected = {{"/main/load", {3, 72, 1, 8, 32}}, {"/[no stack]", {1, 5, 0, 0, 0}}};
  EXPECT_EQ(amounts_by_stack(heap_stacks(heap, 1)), expected);
}

}  // namespace
}  // namespace stint
