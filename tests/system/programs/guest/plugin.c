#include "probe.h"

KEEP static int step(int value) {
  __asm__ volatile("" : "+r"(value));
  return value + 1;
}

int work(int steps) {
  int value = 0;
  while (steps-- > 0) value = step(value);
  return value;
}

/* Frees the host's block, and gives it one to free. */
void* exchange(void* block) {
  free(block);
  return malloc(222);
}
