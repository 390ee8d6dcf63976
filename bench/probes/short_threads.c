/* Starts threads one after another, each of which makes one call. Usage: short_threads COUNT */
#include <pthread.h>
#include <stdlib.h>

#include "../workloads/phases.h"

static long finished;

PHASE void finish(void) { ++finished; }

static void* work(void* unused) {
  finish();
  return unused;
}

int main(int argc, char** argv) {
  for (long left = argc > 1 ? atol(argv[1]) : 1000000; left > 0; --left) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0) return 1;
    pthread_join(thread, NULL);
  }
  printf("%ld\n", finished);
  return 0;
}
