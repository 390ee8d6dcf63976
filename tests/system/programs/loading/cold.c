/* With -mllvm -hot-cold-split, clang moves the rare branch into a function of its own. */
#include "probe.h"

static volatile int complaints;

__attribute__((cold)) KEEP static void complain(int value) { complaints ^= value; }

static int check(int value) {
  if (value % 4 == 0) {
    for (int round = 0; round < value % 5; ++round) complain(round ^ complaints);
    complain(value);
    complain(value ^ complaints);
  }
  return value ^ complaints;
}

/* clang splits no function that is marked noinline. */
static int (*volatile const checker)(int) = check;

int main(int argc, char** argv) {
  const int calls = argc > 1 ? atoi(argv[1]) : 0;
  for (int value = 0; value < calls; ++value) checker(value);
  return 0;
}
