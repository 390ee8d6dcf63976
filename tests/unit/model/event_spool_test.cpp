#include "model/event_spool.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

namespace stint {
namespace {

RC_GTEST_PROP(PackedEvents, GiveBackNumbersOfEverySize, (std::uint32_t seed)) {
  std::mt19937_64 random(seed);
  const auto number = [&] { return random() >> random() % 64; };
  std::vector<SpooledEvent> events(random() % 500);
  for (SpooledEvent& event : events) {
    event = {static_cast<std::int64_t>(number()),
             static_cast<std::int64_t>(number()),
             number(),
             static_cast<std::uint32_t>(number()),
             static_cast<EventKind>(random() % 5),
             random() % 2 == 0};
  }
  std::string bytes;
  append_packed(events, bytes);
  std::vector<SpooledEvent> read;
  unpack(bytes, read);
  RC_ASSERT(read == events);
}

// Events go to the lanes in turn. `time_of` is given each one's number.
void expect_stable_order(std::size_t lanes, std::size_t count,
                         const std::function<std::int64_t(std::size_t)>& time_of) {
  EventSpool spool;
  std::vector<std::vector<SpooledEvent>> expected(lanes);
  for (std::size_t number = 0; number < count; ++number) {
    const SpooledEvent event{time_of(number), 0, number, 0, EventKind::mark, false};
    expected[number % lanes].push_back(event);
    spool.append(number % lanes, event);
  }
  spool.flush();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    std::ranges::stable_sort(expected[lane], {}, &SpooledEvent::time);
    std::vector<SpooledEvent> read;
    spool.read(lane, [&](auto some) { read.insert(read.end(), some.begin(), some.end()); });
    ASSERT_TRUE(read == expected[lane]) << "in lane " << lane;
  }
}

RC_GTEST_PROP(EventSpool, IsAStableSort, (const std::vector<std::int8_t>& times)) {
  expect_stable_order(2, times.size(), [&](std::size_t number) { return times[number]; });
}

TEST(EventSpool, SortsMoreThanItHoldsInMemory) {
  std::mt19937 random(1);
  for (const std::size_t lanes : {1, 100}) {
    expect_stable_order(lanes, 300'000, [&](std::size_t) { return random() % 1000; });
    expect_stable_order(lanes, 300'000,
                        [&](std::size_t number) { return number + random() % 300; });
  }
}

TEST(EventSpool, KeepsTiesInOrderAtTheEndsOfTime) {
  expect_stable_order(1, 50'000,
                      [](std::size_t number) { return number % 2 == 0 ? INT64_MAX : INT64_MIN; });
}

}  // namespace
}  // namespace stint
