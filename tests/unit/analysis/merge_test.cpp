#include "analysis/merge/merge.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "analysis/annotations.h"
#include "analysis/flat.h"
#include "analysis/tree.h"
#include "unit/random_profile.h"

namespace stint {
namespace {

Profile merged(const std::vector<Profile>& profiles, std::size_t paths_kept_apart) {
  Merger merger(paths_kept_apart);
  for (const Profile& profile : profiles) merger.add(profile);
  return std::move(merger).finish();
}

// All that reports can show of a merge, without the ids that the order of its inputs decides.
std::map<std::string, std::string> merged_facts(const Profile& profile) {
  std::map<std::string, std::string> facts;
  const auto name = [&](FunctionId id) { return profile.functions[id].name; };
  std::vector<std::string> paths;
  for (const TreeNode& node : call_tree(profile)) {
    paths.push_back((node.parent == kNoParent ? "" : paths[node.parent]) + "/" +
                    name(node.function));
    facts[paths.back()] = fmt::to_string(std::tie(node.timed_calls, node.open_calls, node.self,
                                                  node.overhead, node.samples, node.waiting));
  }
  for (const FlatRow& row : flat_profile(profile)) {
    facts["calls of " + name(row.function)] =
        fmt::to_string(std::tuple(row.calls(), row.latency.calls(), row.latency.maximum));
  }
  for (const Mark& mark : sum_marks(all_threads(profile))) {
    facts["mark " + mark.name] = std::to_string(mark.count);
  }
  for (const Member& of : profile.spread->members) {
    facts["members"] += fmt::to_string(std::tuple(of.rank.value_or(99), of.id, of.compute));
  }
  for (const FunctionSpread& of : profile.spread->functions) {
    for (const Extremes& in : {of.self, of.total}) {
      facts["spread of " + name(of.function)] += fmt::to_string(
          std::tie(of.members, in.minimum, in.sum, in.maximum, in.lowest, in.highest));
    }
  }
  facts["whole"] = fmt::to_string(std::tuple(profile.runs, profile.elapsed, profile.date,
                                             profile.threads.size(), profile.spread->folded));
  return facts;
}

Cost time_in_all_runs(const Profile& profile) {
  Cost time = 0;
  for (const FlatRow& row : flat_profile(profile)) time += row.self;
  return time;
}

RC_GTEST_PROP(Merge, IsTheSameInAnyOrderAndGrouping, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  const std::size_t kept_apart = random() % 150;
  std::vector<Profile> profiles(2 + random() % 3);
  for (Profile& profile : profiles) {
    Repeats repeats;
    for (auto runs = 1 + random() % 5 / 3; runs > 0; --runs) {
      repeats.add(RandomProfile(random()).make(4, 6));
    }
    profile = std::move(repeats).finish();
  }
  const Profile at_once = merged(profiles, kept_apart);

  Cost expected = 0;
  for (const Profile& one : profiles) expected += time_in_all_runs(one) * (at_once.runs / one.runs);
  RC_ASSERT(time_in_all_runs(at_once) == expected);

  while (profiles.size() > 1) {
    std::ranges::shuffle(profiles, random);
    profiles[0] = merged({profiles[0], profiles.back()}, kept_apart);
    profiles.pop_back();
  }
  RC_ASSERT(merged_facts(profiles[0]) == merged_facts(at_once));
}

TEST(Merge, KeepsNamesakesOfOneProfileApart) {
  Profile profile = RandomProfile(1).make(3, 6);
  profile.functions[2] = profile.functions[1] = profile.functions[0];
  EXPECT_EQ(merged({profile, profile}, 0).functions.size(), 3);
}

}  // namespace
}  // namespace stint
