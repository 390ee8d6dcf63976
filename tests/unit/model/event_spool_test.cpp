#include "model/event_spool.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace stint {
namespace {

RC_GTEST_PROP(EventSpool, GivesBackNumbersOfEverySize, (std::uint32_t seed)) {
  std::mt19937_64 random(seed);
  const auto number = [&] { return random() >> random() % 64; };
  EventSpool spool;
  std::array<std::vector<SpooledEvent>, 2> lanes;
  for (auto left = random() % 2000; left > 0; --left) {
    const std::size_t lane = random() % lanes.size();
    lanes.at(lane).push_back(SpooledEvent{
        static_cast<std::int64_t>(number()), static_cast<std::int64_t>(number()),
        number() & SpooledEvent::kFarthestOffset, static_cast<EventKind>(random() % 5),
        random() % 2 == 0, static_cast<std::uint32_t>(number() & SpooledEvent::kNoLabel)});
    spool.append(lane, lanes.at(lane).back());
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    std::vector<SpooledEvent> read;
    spool.read(lane, [&](auto some) { read.insert(read.end(), some.begin(), some.end()); });
    RC_ASSERT(read == lanes.at(lane));
  }
}

void expect_stable_order(const std::vector<std::uint8_t>& times) {
  std::vector<SpooledEvent> events;
  events.reserve(times.size());
  for (const std::uint8_t time : times)
    events.push_back(SpooledEvent{time, 0, events.size(), {}, false, 0});
  std::vector<SpooledEvent> expected = events;
  std::ranges::stable_sort(expected, {}, &SpooledEvent::time);
  sort_by_time(events);
  ASSERT_TRUE(events == expected);
}

RC_GTEST_PROP(SortByTime, IsAStableSort, (const std::vector<std::uint8_t>& times)) {
  expect_stable_order(times);
}

TEST(SortByTime, TakesMoreTiesThanItsStackHolds) {
  std::vector<std::uint8_t> times(70'000, 1);
  times.back() = 0;
  expect_stable_order(times);
}

}  // namespace
}  // namespace stint
