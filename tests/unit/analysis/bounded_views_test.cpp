// The flame graph and the timeline sketch, against the trees and events that they shrink.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "analysis/events/timeline_sketch.h"
#include "analysis/flame.h"
#include "model/path_index.h"

namespace stint {
namespace {

using FlameStack = std::vector<std::uint32_t>;

std::vector<FlamePath> random_paths(std::mt19937& random) {
  std::vector<FlamePath> paths;
  PathIndex index;
  for (int step = 0; step < 200; ++step) {
    const NodeId path = index.child(paths, random() % (paths.size() + 1) - 1, random() % 5);
    paths[path].self.amount += static_cast<double>(random() % 3 * (random() % 100));
  }
  return paths;
}

// The weight of every stack that starts with each prefix.
std::map<FlameStack, double> prefix_totals(const std::vector<FlamePath>& paths, bool reversed) {
  std::map<FlameStack, double> totals;
  for (NodeId id = 0; id < paths.size(); ++id) {
    FlameStack stack;
    for (NodeId at = id; at != kNoParent; at = paths[at].parent)
      stack.push_back(paths[at].function);
    if (!reversed) std::ranges::reverse(stack);
    for (; !stack.empty(); stack.pop_back()) totals[stack] += paths[id].self.amount;
    totals[{}] += paths[id].self.amount;
  }
  return totals;
}

void check_flame(const std::vector<FlamePath>& paths, FlameDirection way, std::size_t limit) {
  const auto expected = prefix_totals(paths, way == FlameDirection::bottom_up);
  const std::vector<FlameFrame> frames = flame_graph(paths, way, limit);
  std::map<NodeId, FlameStack> stacks;
  std::map<NodeId, double> unexplained = {{kNoParent, expected.at({})}};
  for (NodeId id = 0; id < frames.size(); ++id) {
    const FlameFrame& frame = frames[id];
    unexplained.at(frame.parent) -= frame.total.amount;
    if (frame.merged > 0) continue;
    EXPECT_LT(id, limit);
    stacks[id] = stacks[frame.parent];
    stacks[id].push_back(paths[frame.path].function);
    EXPECT_EQ(frame.total.amount, expected.at(stacks[id]));
    EXPECT_LE(frame.total.amount, frames[std::max(id, 1U) - 1].total.amount);
    unexplained[id] = frame.total.amount - frame.self.amount;
  }
  for (const auto& [id, rest] : unexplained) EXPECT_EQ(rest, 0) << "frame " << id;
}

TEST(Flame, KeepsTheWidestFramesAndLosesNoWeight) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const std::vector<FlamePath> paths = random_paths(random);
    for (const std::size_t limit : {1, 30, 10'000}) {
      check_flame(paths, FlameDirection::top_down, limit);
      check_flame(paths, FlameDirection::bottom_up, limit);
    }
  }
}

struct PlayedCall {
  std::size_t depth;
  Cost start;
  Cost end;
};

std::vector<PlayedCall> play_random_calls(std::mt19937& random, EventConsumer& consumer) {
  std::vector<PlayedCall> calls;
  std::vector<Cost> open;
  Cost now = 0;
  while (calls.size() < 5'000 || !open.empty()) {
    now += 1 + static_cast<Cost>(random() % 200 == 0 ? random() % 10'000 : random() % 10);
    if (open.empty() || (open.size() < 4 && calls.size() < 5'000 && random() % 4 != 0)) {
      consumer.enter(0, now, 0, {});
      open.push_back(now);
    } else {
      consumer.leave(0, now, 0, open.back(), Ending::returned);
      calls.push_back({open.size() - 1, open.back(), now});
      open.pop_back();
    }
    consumer.counter(0, now, "level", calls.size() == 1'234 ? 99 : 1);
  }
  return calls;
}

TEST(TimelineSketch, KeepsLongCallsNestingCountsAndExtremes) {
  Profile profile;
  profile.functions.resize(1);
  profile.threads.emplace_back().nodes.resize(1);
  for (unsigned seed = 0; seed < 5; ++seed) {
    std::mt19937 random(seed);
    std::vector<PlayedCall> calls;
    const TimelineSketch sketch =
        sketch_timeline(profile, [&](EventConsumer& to) { calls = play_random_calls(random, to); },
                        {.slices = 400});
    const std::vector<SliceRow>& rows = sketch.lanes.at(0).rows;
    const auto holder = [&](std::size_t depth, Cost start, Cost end) {
      return std::ranges::find_if(rows[depth], [&](const Slice& slice) {
        return slice.start <= start && end <= slice.end;
      });
    };
    for (const PlayedCall& call : calls) {
      const auto slice = holder(call.depth, call.start, call.end);
      ASSERT_NE(slice, rows[call.depth].end());
      EXPECT_TRUE(slice->count == 1 || slice->end - slice->start <= sketch.grain);
    }
    std::size_t slices = 0;
    std::size_t counted = 0;
    for (std::size_t depth = 0; depth < rows.size(); ++depth) {
      for (const Slice& slice : rows[depth]) {
        ++slices;
        counted += slice.count;
        EXPECT_TRUE(depth == 0 ||
                    holder(depth - 1, slice.start, slice.end) != rows[depth - 1].end());
      }
    }
    EXPECT_LE(slices, 400);
    EXPECT_GT(slices, 200);
    EXPECT_EQ(counted, calls.size());
    const std::vector<CounterPoint>& points = sketch.counters.at(0).points;
    EXPECT_LE(points.size(), 41);
    EXPECT_EQ(std::ranges::max(points, {}, &CounterPoint::maximum).maximum, 99);
  }
}

}  // namespace
}  // namespace stint
