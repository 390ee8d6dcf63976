#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace stint {

// Chooses the threads that a round looks at, so that a round stays short however many there are.
// Those that have not run lately cannot crowd out those that have.
class Turns {
 public:
  void start_round() {
    ++round_;
    for (Group* group : {&still_, &moving_}) {
      group->stride = 1 + std::exchange(group->members, 0) / group->looks_per_round;
    }
  }

  // Every thread asks once in each round.
  bool is_due(bool is_moving) {
    Group& group = is_moving ? moving_ : still_;
    return (group.members++ + round_) % group.stride == 0;
  }

 private:
  struct Group {
    std::uint64_t looks_per_round;
    std::uint64_t members = 0;
    std::uint64_t stride = 1;
  };
  Group still_{8};
  Group moving_{32};
  std::uint64_t round_ = 0;
};

}  // namespace stint
