/* Needs much room in a recording: many threads, paths, events and allocations. With an argument,
 * it first waits for a line. */
#include <pthread.h>
#include <stint.h>

#include "probe.h"

enum { kThreads = 4, kDepth = 11 };

/* Scopes are never demoted, so each of their paths takes room in every mode. */
KEEP void branch(int depth, int is_left) {
  STINT_BEGIN(is_left ? "left" : "right");
  if (depth == 0) {
    ALLOCATE(24);
  } else {
    branch(depth - 1, 1);
    branch(depth - 1, 0);
  }
  STINT_END();
}
KEEP void* worker(void* unused) {
  branch(kDepth, 1);
  return unused;
}

int main(int argc, char** argv) {
  if (MODE("wait") && (puts("ready") < 0 || fflush(stdout) != 0 || getchar() != '\n')) return 1;
  pthread_t threads[kThreads];
  for (int index = 0; index < kThreads; ++index)
    pthread_create(&threads[index], NULL, worker, NULL);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
  PRINT_COUNT(left, kThreads << kDepth);
  return 0;
}
