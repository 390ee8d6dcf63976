/* Repeats one tiny step on each of some threads, and prints its mean cost in nanoseconds.
 * The step reads the clock twice, or with -DSCOPE or -DCALL is an empty scope or call.
 * Usage: call_cost THREADS */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(SCOPE)
#include <stint.h>
#define STEP() STINT_SCOPE("empty")
#elif defined(CALL)
#include "../workloads/phases.h"
PHASE void empty(void) { __asm__ volatile(""); }
#define STEP() empty()
#else
#define STEP() __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx")
#endif

#define STEPS 5000000
#define MOST_THREADS 64

static void* repeat(void* nanoseconds) {
  struct timespec from, to;
  clock_gettime(CLOCK_MONOTONIC, &from);
  for (int i = 0; i < STEPS; ++i) {
    STEP();
  }
  clock_gettime(CLOCK_MONOTONIC, &to);
  *(double*)nanoseconds = (to.tv_sec - from.tv_sec) * 1e9 + (to.tv_nsec - from.tv_nsec);
  return NULL;
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 1;
  if (count < 1 || count > MOST_THREADS) return 2;
  pthread_t threads[MOST_THREADS];
  double nanoseconds[MOST_THREADS];
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    if (pthread_create(&threads[i], NULL, repeat, &nanoseconds[i]) != 0) return 1;
  }
  for (int i = 0; i < count; ++i) {
    pthread_join(threads[i], NULL);
    sum += nanoseconds[i];
  }
  printf("%f\n", sum / count / STEPS);
  return 0;
}
