// A hot line, a leak and a peak, each of a known size.
#include <stdlib.h>
#include <time.h>

static void* volatile kept;
static volatile unsigned long sink;

__attribute__((noinline)) static void burn(void) {
  while (clock() < CLOCKS_PER_SEC / 5) {
    for (int round = 0; round < 1000000; ++round) sink += round;
  }
}

__attribute__((noinline)) static void forget(void) { kept = malloc(3072); }

__attribute__((noinline)) static void borrow(void) {
  kept = malloc(1 << 20);
  free(kept);
}

int main(void) {
  forget();
  for (int round = 0; round < 9; ++round) borrow();
  burn();
  return 0;
}
