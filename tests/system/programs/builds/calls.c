/* A little of everything that hooks must cope with. */
#include <pthread.h>
#include <stint.h>

#include "probe.h"

#ifdef OWN_ASAN_OPTIONS
const char* __asan_default_options(void) { return "detect_leaks=1"; }
#endif

KEEP int tiny(int value) { return value * 3 + 1; }
KEEP int jumps_to_tiny(int value) { return tiny(value + 1); }
KEEP int jumps_to_libc(const char* text) { return puts(text); }
KEEP int twin_a(int value) { return value * 7 + 5; }
KEEP int twin_b(int value) { return value * 7 + 5; }

KEEP void* worker(void* sum) {
  STINT_SCOPE("scope");
  for (int call = 0; call < HOT_CALLS; ++call) *(long*)sum += jumps_to_tiny(call);
  return NULL;
}

#ifdef NESTED
KEEP int outer(int base) {
  KEEP int nested(int value) { return base + value; }
  return nested(1) + nested(2);
}
#endif

#ifdef NEEDS_COLLECTION
void defined_nowhere(void);
void unused(void) { defined_nowhere(); }
#endif

int main(void) {
  long sums[2] = {0, 0};
  pthread_t thread;
  pthread_create(&thread, NULL, worker, &sums[0]);
  worker(&sums[1]);
  pthread_join(thread, NULL);
  jumps_to_libc("done");
  for (int call = 0; call < HOT_CALLS; ++call) sums[1] += twin_a(call) + twin_b(call + 1);
  printf("%ld %ld\n", sums[0], sums[1]);
  PRINT_COUNT(main, 1);
  PRINT_COUNT(worker, 2);
  PRINT_COUNT(scope, 2);
  PRINT_COUNT(jumps_to_libc, 1);
  PRINT_COUNT(jumps_to_tiny, 2 * HOT_CALLS);
  PRINT_COUNT(tiny, 2 * HOT_CALLS);
#ifdef NESTED
  printf("%d\n", outer(20));
  PRINT_COUNT(nested, 2);
#endif
  return 0;
}
