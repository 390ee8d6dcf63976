/* gcc splits `check` into a head and a .part, and moves its error path to a .cold. It clones
 * `scaled` for its constant factor and its unused parameter. */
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

__attribute__((noinline)) static void scaled(const int* value, int factor) {
  total = total + *value * factor;
}

int main(void) {
  for (int value = 0; value < 40; ++value) through_pointer(value);
  for (int value = 0; value < 40; ++value) inlines_the_head(value);
  for (int value = 0; value < 40; ++value) scaled(&value, 3);
  return 0;
}
