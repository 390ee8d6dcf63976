#include <boost/context/fiber.hpp>

#include "probe.h"

using boost::context::fiber;

static long yields;

KEEP void yield(fiber& scheduler) {
  ++yields;
  scheduler = std::move(scheduler).resume();
}
KEEP void work() { spin(20); }

KEEP fiber body(fiber&& scheduler) {
  for (int round = 0; round < HOT_CALLS / 4; ++round) yield(scheduler);
  work();
  return std::move(scheduler);
}

KEEP void last() { EFFECT(); }

int main() {
  fiber first(body);
  fiber second(body);
  while (first) {
    first = std::move(first).resume();
    second = std::move(second).resume();
  }
  last();
  PRINT_COUNT(yield, yields);
  PRINT_COUNT(body, 2);
}
