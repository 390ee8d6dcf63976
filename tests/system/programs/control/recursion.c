#include "probe.h"

static long calls;

KEEP void deep(int depth) {
  ++calls;
  if (depth > 0) deep(depth - 1);
  EFFECT();
}

KEEP long fib(int n) {
  ++calls;
  const long sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
  EFFECT();
  return sum;
}

KEEP void last(void) { EFFECT(); }

int main(int argc, char** argv) {
  if (MODE("deep")) {
    deep(100000);
    PRINT_COUNT(deep, calls);
  } else {
    printf("%ld\n", fib(27));
    PRINT_COUNT(fib, calls);
  }
  last();
  EFFECT();
  return 0;
}
