/* One function does nothing but allocate and release. */
#include "probe.h"

KEEP void churn(void) {
  for (int call = 0; call < HOT_CALLS; ++call) ALLOCATE(32);
}

int main(void) {
  churn();
  EFFECT();
  return 0;
}
