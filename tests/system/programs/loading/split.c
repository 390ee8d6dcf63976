/* gcc splits `check` into a head and a .part, and moves its error path to a .cold. */
#include "probe.h"

static volatile int total;

int check(int value) {
  if (__builtin_expect(value % 4 != 0, 1)) return 0;
  for (int round = 0; round < value; ++round) {
    total = total + round;
    if (total == -1) abort();
    if (total % 1000003 == 0) fprintf(stderr, "%d %d %d\n", round, value, total);
    if (total % 1000033 == 0) fprintf(stderr, "%d %d\n", value, total);
  }
  return total;
}

int (*volatile through_pointer)(int) = check;

KEEP int inlines_the_head(int value) { return check(value) + 1; }

int main(void) {
  for (int value = 0; value < 40; ++value) through_pointer(value);
  for (int value = 0; value < 40; ++value) inlines_the_head(value);
  return 0;
}
