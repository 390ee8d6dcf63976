#include "probe.h"

KEEP void target(void) { spin(20); }
KEEP void jumper(void) { target(); }

void (*volatile pointer)(void) = target;
KEEP void indirect_jumper(void) { pointer(); }

KEEP void into_library(void) { usleep(50000); }

KEEP void taken(void) { EFFECT(); }
KEEP void conditional(int take) {
  if (take) taken();
}

KEEP long add(long a, long b, long c, long d, long e, long f, long g, long h, double x) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + (long)x;
}
long (*volatile adder)(long, long, long, long, long, long, long, long, double) = add;
KEEP long with_stack_arguments(long a, long b, long c, long d, long e, long f, long g, long h,
                               double x) {
  return adder(a, b, c, d, e, f, h, g, x);
}

static long pings;
static long pongs;
long pong(long left);
long (*volatile far_pong)(long) = pong;
KEEP long ping(long left) {
  ++pings;
  if (left == 0) return 0;
  return left % 3 == 0 ? far_pong(left - 1) : pong(left - 1);
}
KEEP long pong(long left) {
  ++pongs;
  return left == 0 ? 1 : ping(left - 1);
}

KEEP void last(void) { EFFECT(); }

int main(void) {
  jumper();
  indirect_jumper();
  into_library();
  spin(30);
  for (int round = 0; round < 10; ++round) conditional(round % 2);
  printf("%ld\n", with_stack_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9.5));
  printf("%ld\n", ping(2000000));
  last();
  PRINT_COUNT(ping, pings);
  PRINT_COUNT(pong, pongs);
  PRINT_COUNT(conditional, 10);
  PRINT_COUNT(taken, 5);
  return 0;
}
