// Time in an inlined function, in a library's callback and in a sleep.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void churn(void) {
  for (unsigned step = 0; step < 1000000; ++step) sink = sink * 3 + step;  // the hot line
}

__attribute__((noinline)) static void compute(void) {
  while (clock() < CLOCKS_PER_SEC / 5) churn();
}

static int compare(const void* left, const void* right) {
  usleep(1000);
  return *(const int*)left - *(const int*)right;
}

static void* sort(void* unused) {
  int numbers[] = {5, 3, 8, 1, 9, 2, 7, 4};
  pthread_setname_np(pthread_self(), "sorter");
  qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
  usleep(100000);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, sort, NULL);
  compute();
  return pthread_join(thread, NULL);
}
