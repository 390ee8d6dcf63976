/* Also built as C++. */
#include <fenv.h>
#include <stint.h>

#include "probe.h"

static int evaluations;

KEEP const char* numbered(int number) {
  static char name[32];
  ++evaluations;
  snprintf(name, sizeof(name), "request %d", number);
  return name;
}

KEEP void open_phase(void) { STINT_BEGIN("phase"); }
KEEP void close_phase(void) { STINT_END(); }

KEEP int early_return(int leave) {
  STINT_SCOPE("block");
  if (leave) return 1;
  STINT_SCOPE("inner");
  spin(10);
  return 0;
}

int main(void) {
  STINT_BEGIN("all");
  for (int round = 0; round < 6; ++round) {
    STINT_SCOPE(numbered(round % 2));
    STINT_MARK("round");
    STINT_COUNTER("square", round * round);
  }
  STINT_COUNTER("inexact", 0.1);
  feclearexcept(FE_ALL_EXCEPT);
  STINT_COUNTER("inexact", 1048576);
  if (fetestexcept(FE_INEXACT)) puts("flags changed");
  open_phase();
  early_return(1);
  early_return(0);
  close_phase();
  for (int round = 0; round < HOT_CALLS; ++round) {
    STINT_SCOPE("tiny");
  }
  for (int round = 1; round <= 20; ++round) {
    STINT_SCOPE("latency");
    spin(round == 20 ? 20 : 2);
  }
  STINT_END();
  STINT_END();
  printf("%d names made\n", evaluations);
  return 0;
}
