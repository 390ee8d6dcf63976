/* Passes every kind of value through hooks, on slow paths and fast, and prints a digest. */
#include <errno.h>
#include <immintrin.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>

#include "probe.h"

typedef struct {
  long low;
  long high;
} Pair;

KEEP double doubles(double a, double b, double c, double d, double e, double f, double g,
                    double h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
KEEP long double extended(long double x) { return x / 3; }
KEEP Pair pair(long a, long b, long c, long d, long e, long f) {
  return (Pair){a + 2 * b + 3 * c, d + 5 * e + 7 * f};
}
__attribute__((target("avx"))) KEEP __m256 vectors(__m256 a, __m256 b) { return a * b; }
__attribute__((target("avx"))) KEEP float last_lane(float x) {
  return vectors((__m256){1, 2, 3, 4, 5, 6, 7, x}, (__m256){8, 7, 6, 5, 4, 3, 2, x})[7];
}
KEEP double variadic(int count, ...) {
  va_list values;
  va_start(values, count);
  double sum = 0;
  while (count-- > 0) sum += va_arg(values, double);
  va_end(values);
  return sum;
}
KEEP int odd_frame(int x) {
  volatile char bytes[13];
  bytes[x % 13] = (char)x;
  return bytes[x % 13];
}
KEEP int read_errno(void) { return errno; }
KEEP void set_errno(int value) { errno = value; }
KEEP void* allocate(size_t bytes) { return malloc(bytes); }

KEEP void* exercise(void* unused) {
  long double digest = 0;
  for (int round = 1; round < 5000; ++round) {
    const Pair both = pair(round, 2, 3, 4, 5, round);
    digest += doubles(round, 2, 3, 4, 5, 6, 7, round) + extended(round) + both.low * both.high;
    digest += variadic(3, 1.5, (double)round, 2.5) + (double)odd_frame(round);
    if (__builtin_cpu_supports("avx")) digest += last_lane((float)round);
    set_errno(round);
    if (read_errno() != round) puts("errno changed");
    if (round % 1000 == 0) usleep(100);
    if (round % 100 == 0 && (allocate(SIZE_MAX / 2) != NULL || errno != ENOMEM)) puts("no ENOMEM");
  }
  printf("%La\n", digest);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, exercise, NULL);
  pthread_join(thread, NULL);
  exercise(NULL);
  PRINT_COUNT(doubles, 2 * 4999);
  return 0;
}
