/* Three phases of different kinds. The arguments give each one's rounds. */
#include <stdlib.h>

enum { kWords = 1 << 16 };
static unsigned long words[kWords];
static volatile unsigned long sink;

__attribute__((noinline)) static unsigned long mix(unsigned long value) {
  return (value ^ (value >> 29)) * 0x9e3779b97f4a7c15UL + 1;
}

__attribute__((noinline)) static void hash(long rounds) {
  unsigned long state = 1;
  for (long step = 0; step < rounds * kWords; ++step) state = mix(state);
  sink = state;
}

__attribute__((noinline)) static void scatter(long rounds) {
  for (long step = 0; step < rounds * kWords; ++step) words[step * 4099 % kWords] += step;
  sink = words[1];
}

__attribute__((noinline)) static void divide(long rounds) {
  double sum = 1;
  for (long step = 0; step < rounds * kWords; ++step) sum += 1 / sum;
  sink = (unsigned long)sum;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  hash(atol(argv[1]));
  scatter(atol(argv[2]));
  divide(atol(argv[3]));
  return 0;
}
