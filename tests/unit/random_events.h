#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <random>

#include "model/trace.h"

namespace stint {

// Events of every kind in no sensible order, with many equal times and awkward names.
class RandomEvents final : public EventSource {
 public:
  explicit RandomEvents(std::uint32_t seed) : seed_(seed) {}

  static ImportedTrace trace(std::uint32_t seed, Window window = {}) {
    return {"random", std::make_unique<RandomEvents>(seed), window};
  }

  void read(Builder& builder) override {
    constexpr std::array kNames = {"main", "a \"b\" \\", "</script>", "# f 1", "\u4e16\u754c"};
    for (const char* name : kNames) builder.profile().functions.emplace_back().name = name;
    for (const char* name : {"one", "two"}) builder.add_thread(0, 0, name);
    std::mt19937 random(seed_);
    const auto below = [&](std::size_t limit) {
      return static_cast<std::uint32_t>(random() % limit);
    };
    Timestamp now = 1'700'000'000'000'000'000;
    for (const ThreadId thread : {0, 1}) builder.call(thread, now, 1, 0);
    for (std::uint32_t left = below(120); left > 0; --left) {
      now += below(2) == 0 ? 0 : Cost{below(700)} - 50;
      const ThreadId thread = below(2);
      const FunctionId function = below(kNames.size());
      const std::array<Detail, 3> details = {Detail{}, -Cost{left}, "line\nbreak"};
      switch (below(8)) {
        case 0:
        case 1:
          builder.enter(thread, now, function, details.at(left % 3));
          break;
        case 2:
        case 3:
          builder.leave(thread, now, left % 2 == 0 ? function : Builder::kAnyFunction);
          break;
        case 4:
        case 5:
          builder.call(thread, now, below(4000), function);
          break;
        case 6:
          builder.mark(thread, now, kNames.at(function));
          break;
        default:
          builder.counter(thread, now, kNames.at(function), left / 7.0);
      }
    }
  }

 private:
  std::uint32_t seed_;
};

}  // namespace stint
