// The analyses against their definitions, worked out stack by stack on random profiles.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/annotations.h"
#include "analysis/edges.h"
#include "analysis/filter.h"
#include "analysis/flat.h"
#include "analysis/tree.h"
#include "unit/random_profile.h"

namespace stint {
namespace {

using Stack = std::vector<FunctionId>;

template <typename Nodes>
Stack stack_of(const Nodes& nodes, NodeId id) {
  Stack stack;
  for (; id != kNoParent; id = nodes[id].parent) stack.insert(stack.begin(), nodes[id].function);
  return stack;
}

struct StackCost {
  Cost self = 0;
  std::uint64_t calls = 0;
};

std::map<Stack, StackCost> costs_by_stack(const Profile& profile) {
  std::map<Stack, StackCost> costs;
  for (const Thread& thread : profile.threads) {
    for (NodeId id = 0; id < thread.nodes.size(); ++id) {
      StackCost& cost = costs[stack_of(thread.nodes, id)];
      cost.self += thread.nodes[id].self;
      cost.calls += thread.nodes[id].calls;
    }
  }
  return costs;
}

template <typename Predicate>
StackCost sum_where(const std::map<Stack, StackCost>& costs, Predicate counts) {
  StackCost sum;
  for (const auto& [stack, cost] : costs) {
    if (counts(stack)) sum = {sum.self + cost.self, sum.calls + cost.calls};
  }
  return sum;
}

// Few functions make deep recursion, direct and mutual.
class Analysis : public testing::TestWithParam<int> {
 protected:
  Profile profile = RandomProfile(GetParam()).make(4, 40);
  std::map<Stack, StackCost> costs = costs_by_stack(profile);
};

TEST_P(Analysis, AFunctionCountsOnceInEachStack) {
  const std::vector<FlatRow> rows = flat_profile(profile);
  ASSERT_EQ(rows.size(), 4);
  for (const FlatRow& row : rows) {
    const auto own = sum_where(costs, [&](const Stack& s) { return s.back() == row.function; });
    const auto beneath =
        sum_where(costs, [&](const Stack& s) { return std::ranges::count(s, row.function) > 0; });
    std::uint64_t untimed = 0;
    for (const Thread& thread : profile.threads) {
      untimed += thread.functions[0].function == row.function ? thread.functions[0].untimed : 0;
    }
    EXPECT_EQ(row.self, own.self);
    EXPECT_EQ(row.total, beneath.self);
    EXPECT_EQ(row.calls(), own.calls + untimed);
  }
}

TEST_P(Analysis, ALevelHoldsTheStacksThatReachIt) {
  for (const FlatRow& row : flat_profile(all_threads(profile), Recursion::by_level)) {
    const auto level = [&](const Stack& s) { return std::ranges::count(s, row.function); };
    const auto own = sum_where(
        costs, [&](const Stack& s) { return s.back() == row.function && level(s) == row.level; });
    EXPECT_EQ(row.self, own.self);
    EXPECT_EQ(row.timed_calls, own.calls);
    EXPECT_EQ(row.total,
              sum_where(costs, [&](const Stack& s) { return level(s) >= row.level; }).self);
  }
}

TEST_P(Analysis, AnEdgeCountsOnceInEachStack) {
  for (const Edge& edge : call_edges(profile)) {
    const Stack pair = {edge.caller, edge.callee};
    const auto ends = [&](const Stack& s) {
      return s.size() > 1 && Stack(s.end() - 2, s.end()) == pair;
    };
    const auto holds = [&](const Stack& s) {
      return std::search(s.begin(), s.end(), pair.begin(), pair.end()) != s.end();
    };
    EXPECT_EQ(edge.timed_calls, sum_where(costs, ends).calls);
    EXPECT_EQ(edge.total, sum_where(costs, holds).self);
  }
}

TEST_P(Analysis, ATreeNodeHoldsTheStacksThatStartWithIt) {
  for (const Recursion recursion : {Recursion::by_level, Recursion::collapsed}) {
    const std::vector<TreeNode> tree = call_tree(all_threads(profile), recursion);
    const auto seen = [&](Stack s) {
      if (recursion == Recursion::collapsed) s.erase(std::unique(s.begin(), s.end()), s.end());
      return s;
    };
    std::set<Stack> paths;
    for (const auto& [stack, cost] : costs) paths.insert(seen(stack));
    ASSERT_EQ(tree.size(), paths.size());
    for (NodeId id = 0; id < tree.size(); ++id) {
      const Stack path = stack_of(tree, id);
      const auto starts = [&](const Stack& s) {
        return std::ranges::mismatch(path, seen(s)).in1 - path.begin() == std::ssize(path);
      };
      EXPECT_EQ(tree[id].depth + 1, path.size());
      EXPECT_EQ(tree[id].self,
                sum_where(costs, [&](const Stack& s) { return seen(s) == path; }).self);
      EXPECT_EQ(tree[id].total, sum_where(costs, starts).self);
    }
  }
}

TEST_P(Analysis, ExcludingAFunctionOnlyTakesItOutOfTheStacks) {
  const auto remainder = static_cast<FunctionId>(profile.functions.size());
  std::map<Stack, StackCost> expected;
  for (const auto& [stack, cost] : costs) {
    Stack rest = stack;
    std::erase(rest, 1);
    StackCost& sum = expected[rest.empty() ? Stack{remainder} : rest];
    sum.self += cost.self;
    sum.calls += stack.back() == 1 ? 0 : cost.calls;
  }
  exclude_frames(profile, {.functions = {profile.functions[1].name}});
  std::map<Stack, StackCost> left = costs_by_stack(profile);
  for (const auto& [stack, cost] : expected) {
    EXPECT_EQ(left[stack].self, cost.self);
    EXPECT_EQ(left[stack].calls, cost.calls);
  }
  EXPECT_EQ(left.size(), expected.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, Analysis, testing::Range(0, 12));

TEST(Uncertainty, IsBinomialWithinTheFrameThatSamplesDivide) {
  Thread thread;
  thread.sample_period = 1000;
  thread.nodes = {{.function = 0, .calls = 1, .self = 73'000, .estimated = 73'000, .samples = 73},
                  {.parent = 0, .function = 1, .self = 25'000, .estimated = 25'000, .samples = 25},
                  {.parent = 1,
                   .function = 2,
                   .calls = 1,
                   .self = 9'000'000,
                   .estimated = 9'000'000,
                   .samples = 9000}};
  const PathFigures paths(thread);
  EXPECT_FALSE(paths[0].total_estimated);
  EXPECT_TRUE(paths[1].total_estimated);
  EXPECT_NEAR(paths[1].self_uncertainty(), 1.96 * 1000 * std::sqrt(25 * 0.75), 1);
  // The timed callee adds to the total, and nothing to its margin.
  EXPECT_EQ(paths[1].total, 9'025'000);
  EXPECT_EQ(paths[1].total_uncertainty(), paths[1].self_uncertainty());
}

TEST(Uncertainty, OfRootsThatWereOnlySampledSpansTheThread) {
  Thread thread;
  thread.nodes = {{.function = 0, .self = 25'000, .estimated = 25'000, .samples = 25},
                  {.function = 1, .self = 73'000, .estimated = 73'000, .samples = 73}};
  EXPECT_NEAR(PathFigures(thread)[0].total_uncertainty(), 1.96 * 1000 * std::sqrt(25 * 0.75), 1);
}

TEST(Exclusion, KnowsSystemCodeFromTheUsers) {
  const auto hidden = [](const char* name, const char* module, const char* file) {
    return Exclusions{.system_code = true}.covers({name, module, file});
  };
  EXPECT_TRUE(hidden("qsort", "/lib/x86_64-linux-gnu/libc.so.6", ""));
  EXPECT_TRUE(hidden("f()", "/a/app", "/usr/bin/../lib/gcc/x/12/../../../../include/c++/12/map"));
  EXPECT_TRUE(hidden("void std::sort<int*>(int*, int*)", "/a/app", ""));
  EXPECT_TRUE(hidden("[vdso]", "", ""));
  EXPECT_FALSE(hidden("std::vector<int> mine<int>(int)", "/a/app", "/a/lib/mine.cpp"));
  EXPECT_FALSE(hidden("compare", "/a/lib/libmine.so", "/a/usr/include/mine.h"));
}

TEST(Counters, TakeTheirLastValueFromTheLatestThread) {
  Profile profile;
  profile.threads.resize(2);
  profile.threads[0].counters = {{"queue", 2, 7, 90, 3, 7, 10}};
  profile.threads[1].counters = {{"queue", 1, -1, 50, -1, -1, -1}};
  EXPECT_EQ(sum_counters(all_threads(profile)),
            (std::vector<Counter>{{"queue", 3, 7, 90, -1, 7, 9}}));
}

}  // namespace
}  // namespace stint
