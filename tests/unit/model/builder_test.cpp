#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "unit/event_log.h"
#include "unit/random_events.h"

namespace stint {
namespace {

void add_self_times(const Profile& profile, std::map<FunctionId, Cost>& sums) {
  for (const Thread& thread : profile.threads) {
    for (const Node& node : thread.nodes) {
      RC_ASSERT(node.self >= 0);
      if (node.self > 0) sums[node.function] += node.self;
    }
  }
}

RC_GTEST_PROP(Builder, AnyEventsComeOutNestedInAnyWindow, (std::uint32_t seed)) {
  const Cost elapsed = RandomEvents::trace(seed).summarize().elapsed;
  const Cost from = *rc::gen::inRange<Cost>(0, elapsed);
  for (const Window window : {Window{}, Window{from, from + *rc::gen::inRange(1, 5000)}}) {
    ImportedTrace trace = RandomEvents::trace(seed, window);
    const Profile profile = trace.summarize();
    EventLog log(profile);
    trace.stream(log);
    RC_ASSERT(!log.finish().empty() || window != Window{});
  }
}

RC_GTEST_PROP(Builder, TwoWindowsAddUpToTheWhole, (std::uint32_t seed)) {
  const Profile profile = RandomEvents::trace(seed).summarize();
  const Cost edge = *rc::gen::inRange<Cost>(1, profile.elapsed + 1);
  std::map<FunctionId, Cost> whole;
  std::map<FunctionId, Cost> parts;
  add_self_times(profile, whole);
  add_self_times(RandomEvents::trace(seed, {.to = edge}).summarize(), parts);
  add_self_times(RandomEvents::trace(seed, {.from = edge}).summarize(), parts);
  RC_ASSERT(parts == whole);
}

}  // namespace
}  // namespace stint
