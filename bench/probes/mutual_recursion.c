/* A search in which three functions call each other, so that almost every call has a path of its
 * own. Usage: mutual_recursion DEPTH */
#include <stdlib.h>

#include "../workloads/phases.h"

static long leaves;

PHASE void go_left(int depth, unsigned state);
PHASE void go_right(int depth, unsigned state);

PHASE void choose(int depth, unsigned state) {
  if (depth == 0) {
    ++leaves;
    return;
  }
  state = state * 1664525U + 1013904223U;
  const unsigned dice = state >> 29;
  if (dice != 0) go_left(depth, state);
  if (dice != 1) go_right(depth, state);
  __asm__ volatile(""); /* No tail call, here or below: the frames must nest. */
}

PHASE void go_left(int depth, unsigned state) {
  choose(depth - 1, state ^ 0x9E3779B9U);
  __asm__ volatile("");
}

PHASE void go_right(int depth, unsigned state) {
  choose(depth - 1, state + 0x85EBCA6BU);
  __asm__ volatile("");
}

int main(int argc, char** argv) {
  choose(argc > 1 ? atoi(argv[1]) : 30, 1);
  printf("%ld\n", leaves);
  return 0;
}
