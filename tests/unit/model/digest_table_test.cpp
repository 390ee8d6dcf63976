#include "model/digest_table.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "model/aggregator.h"

namespace stint {
namespace {

RC_GTEST_PROP(DigestTable, FindsWhatWasAdded, (const std::vector<std::uint32_t>& digests)) {
  DigestTable table;
  std::map<std::uint32_t, NodeId> expected;
  for (const std::uint32_t digest : digests) {
    const auto [known, is_new] = expected.try_emplace(digest, expected.size());
    RC_ASSERT(table.find(digest) == (is_new ? kNoParent : known->second));
    if (is_new) table.add(digest, known->second);
  }
  for (const auto& [digest, node] : expected) RC_ASSERT(table.find(digest) == node);
}

// Eight of these paths have the digest of another.
TEST(Aggregator, KeepsPathsApartWhoseDigestsCollide) {
  constexpr FunctionId kWidth = 500;
  Aggregator sums;
  for (int round = 0; round < 2; ++round) {
    for (FunctionId caller = 0; caller < kWidth; ++caller) {
      sums.enter(0, 0, caller, {});
      for (FunctionId callee = 0; callee < kWidth; ++callee) {
        const FunctionId scattered = callee * callee * callee;
        sums.enter(0, 0, scattered, {});
        sums.leave(0, 0, scattered, 0, Ending::returned);
      }
      sums.leave(0, 0, caller, 0, Ending::returned);
    }
  }
  std::vector<Thread> threads(1);
  std::move(sums).move_into(threads);
  ASSERT_EQ(threads[0].nodes.size(), kWidth * (kWidth + 1));
  for (const Node& node : threads[0].nodes) ASSERT_EQ(node.calls, 2);
}

}  // namespace
}  // namespace stint
