/* Usage: crowd at-once|in-turn THREADS */
#include <pthread.h>

#include "probe.h"

enum { kCallsPerThread = 2000 };

static pthread_barrier_t all_started;
static int is_at_once;

KEEP void tiny(void) { EFFECT(); }
KEEP void* member(void* unused) {
  if (is_at_once) pthread_barrier_wait(&all_started);
  for (int call = 0; call < kCallsPerThread; ++call) tiny();
  return unused;
}

int main(int argc, char** argv) {
  is_at_once = MODE("at-once");
  const int count = atoi(argv[2]);
  pthread_t* threads = calloc(count, sizeof(pthread_t));
  pthread_barrier_init(&all_started, NULL, count);
  for (int index = 0; index < count; ++index) {
    if (pthread_create(&threads[index], NULL, member, NULL) != 0) return 1;
    if (!is_at_once) pthread_join(threads[index], NULL);
  }
  for (int index = 0; is_at_once && index < count; ++index) pthread_join(threads[index], NULL);
  free(threads);
  PRINT_COUNT(member, count);
  PRINT_COUNT(tiny, (long)count * kCallsPerThread);
  return 0;
}
