#include "analysis/diff/diff.h"

#include <gtest/gtest.h>

#include <random>

#include "analysis/diff/gate.h"
#include "analysis/diff/matching.h"
#include "analysis/merge/profile_sum.h"

namespace stint {
namespace {

// Five runs of a program with three equal phases, on a machine of a given slowness.
struct SimulatedRuns {
  std::array<double, 3> work = {1, 1, 1};
  double machine = 1;
  double jitter = 0.08;  // Between runs; a quarter of it is added to each phase.
  double preempted = 0;
  bool demoted = false;

  Profile record(std::mt19937_64& random) const {
    const auto vary = [&](double by) { return std::lognormal_distribution(0.0, by)(random); };
    Repeats repeats;
    for (int run = 0; run < 5; ++run) {
      const double pace = machine * vary(jitter);
      Profile profile;
      profile.clock = Clock::wall;
      profile.calibration.emplace();
      profile.probes = {std::llround(1e7 * pace * vary(jitter))};
      profile.processes.resize(1);
      profile.functions = {{"main", "", ""}, {"a", "", ""}, {"b", "", ""}, {"c", "", ""}};
      Thread& thread = profile.threads.emplace_back();
      thread.sample_period = 4'000'000;
      thread.nodes.push_back({.calls = 1});
      for (FunctionId phase = 1; phase <= work.size(); ++phase) {
        const Cost running = std::llround(3e8 * work.at(phase - 1) * pace * vary(jitter / 4));
        const Cost waiting = std::llround(static_cast<double>(running) * preempted * vary(0.5));
        Node& node = thread.nodes.emplace_back(Node{0, phase, 1000, 0, running + waiting});
        node.waiting[static_cast<std::size_t>(WaitKind::preempted)] = waiting;
        thread.end += node.self;
      }
      if (demoted) {
        thread.nodes[1].calls = 10;
        thread.nodes[1].estimated = thread.nodes[1].self;
        thread.nodes[1].samples = 75;
        thread.functions.push_back({1, 990, {}});
      }
      repeats.add(std::move(profile));
    }
    return std::move(repeats).finish();
  }
};

struct TrialCounts {
  int failed = 0;
  int changed = 0;
  int b_first = 0;
};

TrialCounts hundred_trials(const SimulatedRuns& before, const SimulatedRuns& after) {
  std::mt19937_64 random(1);
  TrialCounts counts;
  for (int trial = 0; trial < 100; ++trial) {
    const Diff diff = diff_profiles(before.record(random), after.record(random));
    counts.failed += find_regressions(diff, {10, {}, {}}).empty() ? 0 : 1;
    counts.changed += diff.changed() ? 1 : 0;
    counts.b_first += diff.functions.front().function.name == "b" ? 1 : 0;
  }
  return counts;
}

// Two threads side by side, each of which computes for 20 ms, sleeps, and is preempted for a time.
Profile sleepers(Cost main_preempted, Cost worker_preempted) {
  constexpr Cost kMs = 1'000'000;
  Profile profile;
  profile.clock = Clock::wall;
  profile.calibration.emplace();
  profile.processes.resize(1);
  profile.functions = {{"main", "", ""}, {"worker", "", ""}};
  for (const auto& [sleep, preempted] : {std::pair(30, main_preempted), {10, worker_preempted}}) {
    Node node{kNoParent, static_cast<FunctionId>(profile.threads.size()), 1};
    node.waiting[static_cast<std::size_t>(WaitKind::sleep)] = sleep * kMs;
    node.waiting[static_cast<std::size_t>(WaitKind::preempted)] = preempted * kMs;
    node.self = 20 * kMs + waiting_of(node);
    Thread& thread = profile.threads.emplace_back();
    thread.nodes = {node};
    thread.end = node.self;
    profile.elapsed = std::max(profile.elapsed, thread.end);
  }
  return profile;
}

TEST(Diff, TakesThePreemptionOfThreadsThatSleepForNoChange) {
  const std::array loads = {sleepers(0, 0), sleepers(80, 40), sleepers(40, 20), sleepers(80, 5),
                            sleepers(10, 25)};
  for (const Profile& before : loads) {
    for (const Profile& after : loads) {
      EXPECT_TRUE(find_regressions(diff_profiles(before, after), {10, {}, {}}).empty())
          << before.elapsed << " to " << after.elapsed;
    }
  }
}

TEST(Diff, TakesDriftPreemptionAndDemotionForNoChange) {
  for (const SimulatedRuns& after :
       {SimulatedRuns{}, {.machine = 1.3}, {.preempted = 1}, {.demoted = true}}) {
    const TrialCounts counts = hundred_trials({}, after);
    EXPECT_LE(counts.failed, 1);
    EXPECT_LE(counts.changed, 5);
  }
}

TEST(Diff, CatchesASlowerFunctionWhicheverWayTheMachineDrifts) {
  for (const double machine : {0.75, 1.0, 1.3}) {
    const TrialCounts counts = hundred_trials({}, {.work = {1, 1.5, 1}, .machine = machine});
    EXPECT_GE(counts.failed, 97) << machine;
    EXPECT_GE(counts.b_first, 97) << machine;
  }
}

TEST(Diff, BlamesTheProgramIfAllOfItSlowsOnASteadyMachine) {
  EXPECT_EQ(hundred_trials({.jitter = 0.02}, {.work = {1.2, 1.2, 1.2}, .jitter = 0.02}).failed,
            100);
}

TEST(Diff, DoesNotTakeAnImprovementForARegressionOfTheRest) {
  EXPECT_EQ(hundred_trials({.work = {1, 8, 1}}, {.work = {1, 6, 1}}).failed, 0);
}

TEST(Diff, ChargesLibraryCodeToItsCallerIfOneSideHasNoSamples) {
  std::mt19937_64 random(1);
  Profile unsampled = SimulatedRuns{}.record(random);
  Profile sampled = unsampled;
  sampled.functions.push_back({.name = "memcpy", .module = "", .file = "", .counted = false});
  for (Thread& thread : unsampled.threads) thread.sample_period = 0;
  for (Thread& thread : sampled.threads) {
    thread.nodes.push_back({1, 4, 0, 0, std::exchange(thread.nodes[1].self, 0)});
  }
  EXPECT_FALSE(diff_profiles(sampled, unsampled).changed());
}

TEST(Diff, ComparesHeapsByStackWhateverTheLines) {
  const auto with_heap = [](std::uint32_t line, std::uint64_t allocations, std::uint32_t runs) {
    Profile profile;
    profile.runs = runs;
    Heap& heap = profile.heap.emplace();
    heap.frames = {{"main", "", "a.c", line}, {"load", "", "a.c", line}, {"save", "", "a.c", line}};
    heap.stacks = {{kNoStack, 0}, {0, 1}, {0, 2}};
    heap.sites = {{1, {.allocations = 10 * runs}}, {2, {.allocations = allocations * runs}}};
    heap.total.allocations = (10 + allocations) * runs;
    return profile;
  };
  const Profile before = with_heap(5, 10, 3);
  const Profile after = with_heap(9, 13, 1);
  const Diff diff = diff_profiles(before, after);
  ASSERT_EQ(diff.stacks.size(), 2);
  EXPECT_EQ(diff.stacks[0].stack, (std::vector<std::string_view>{"save", "main"}));
  EXPECT_EQ(diff.stacks[0].changes[Measure::allocations].delta, 3);
  EXPECT_EQ(find_regressions(diff, {20, {Measure::allocations}, {}}).size(), 0);
  EXPECT_EQ(find_regressions(diff, {20, {Measure::allocations}, {"load", "save"}}).size(), 1);
}

TEST(Matching, PairsNamesakesByFileAcrossFoldersAndEdits) {
  const std::vector<Function> before = {{"init", "/a/app", "/a/net/io.c", 5},
                                        {"init", "/a/app", "/a/disk/io.c", 9},
                                        {"moved", "/a/app", "/a/x.c", 1}};
  const std::vector<Function> after = {{"init", "/b/app2", "/b/disk/io.c", 2},
                                       {"init", "/b/app2", "/b/new.c", 3},
                                       {"init", "/b/app2", "/b/net/io.c", 70},
                                       {"moved", "/b/app2", "/b/y.c", 8}};
  EXPECT_EQ(match_functions(before, after), (std::vector<FunctionId>{1, 3, 0, 2}));
}

}  // namespace
}  // namespace stint
