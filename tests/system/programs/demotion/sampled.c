/* One caller makes very many tiny calls, another does twice their work in one. */
#include <stdint.h>

#include "probe.h"

#define MIX(x) (((x) ^ ((x) >> 29)) * 0xBF58476D1CE4E5B9ULL + 1)
static long steps_in_turn;

KEEP uint64_t step(uint64_t x) { return MIX(x); }
KEEP uint64_t many_calls(uint64_t x) {
  for (long round = 0; round < steps_in_turn; ++round) x = step(x);
  return x;
}
KEEP uint64_t one_call(uint64_t x) {
  for (long round = 0; round < 2 * steps_in_turn; ++round) x = MIX(x);
  return x;
}
/* They take turns, so that both meet the same changes in the processor's speed. */
HELPER uint64_t race(long steps) {
  enum { kTurns = 10 };
  steps_in_turn = steps / kTurns;
  uint64_t x = 1;
  for (int turn = 0; turn < kTurns; ++turn) x = one_call(many_calls(x));
  return x;
}

KEEP void fill(void) {
  enum { kBytes = 1 << 20 };
  static char block[kBytes];
  static volatile size_t size = kBytes;
  for (const long end = cpu_microseconds() + 200000; cpu_microseconds() < end;) {
    for (int round = 0; round < 20; ++round) {
      memset(block, round, size);
      __asm__ volatile("" : : "r"(block) : "memory");
    }
  }
}

KEEP void rare(void) { spin(1); }
KEEP void left(int is_rare) {
  if (is_rare) rare();
  EFFECT();
}
KEEP void right(int is_rare) {
  if (is_rare) rare();
  EFFECT();
}

KEEP void slow(void) { spin(20); }
KEEP void jump_to_timed(int is_slow) {
  if (is_slow) slow();
}
KEEP void jump_to_sleep(int is_slow) {
  if (is_slow) usleep(60000);
}
KEEP void* jump_to_library(void* block, size_t bytes) { return memset(block, 1, bytes); }

KEEP void jumps(void) {
  static char block[1 << 14];
  for (int call = 0; call < HOT_CALLS; ++call) {
    jump_to_timed(0);
    jump_to_sleep(0);
  }
  slow();
  jump_to_timed(1);
  jump_to_sleep(1);
  for (const long end = cpu_microseconds() + 200000; cpu_microseconds() < end;) {
    for (int call = 0; call < 1000; ++call) jump_to_library(block, sizeof(block) - call % 2);
  }
}

int main(int argc, char** argv) {
  if (MODE("ranking")) printf("%llu\n", (unsigned long long)race(atol(argv[2])));
  if (MODE("jumps")) jumps();
  if (MODE("library")) fill();
  if (MODE("between")) {
    for (int call = 0; call < HOT_CALLS; ++call) {
      left(0);
      right(0);
    }
    left(1);
    right(1);
    right(1);
  }
  EFFECT();
  return 0;
}
