#include <stdlib.h>
#include <stint.h>

#include "site.h"

#define INLINED static inline __attribute__((always_inline))

INLINED void make(size_t size) {
  free(keep(malloc(size)));  // The line that allocates.
}

INLINED void handle(void) {
  STINT_SCOPE("request");
  make(10);
}

SITE void fibonacci(int n) {
  if (n < 2) make(8);
  if (n >= 2) fibonacci(n - 1), fibonacci(n - 2);
  keep(NULL);
}

int main(void) {
  handle();
  for (int round = 0; round < 4; ++round) {
    STINT_BEGIN(round % 2 ? "odd" : "even");
    make(20);
    STINT_END();
  }
  fibonacci(20);
  return 0;
}
