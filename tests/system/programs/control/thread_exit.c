/* Also built as C++, where leaving a thread unwinds its stack. */
#include <pthread.h>

#include "probe.h"

static pthread_key_t key;
static int is_cancelled;

KEEP void cleanup(void* text) { puts((const char*)text); }
KEEP void destructor(void* rounds) {
  free(malloc(100));
  if ((long)rounds > 1) pthread_setspecific(key, (char*)rounds - 1);
}

KEEP void third(void) {
  if (is_cancelled) pause();
  pthread_exit((void*)42);
}
KEEP void second(void) {
  third();
  EFFECT();
}
KEEP void* first(void* unused) {
  pthread_setspecific(key, (void*)4);
  pthread_cleanup_push(cleanup, (void*)"cleaned up");
  second();
  pthread_cleanup_pop(0);
  return unused;
}

int main(int argc, char** argv) {
  is_cancelled = MODE("cancel");
  pthread_key_create(&key, destructor);
  pthread_t thread;
  void* result = NULL;
  pthread_create(&thread, NULL, first, NULL);
  if (is_cancelled) pthread_cancel(thread);
  pthread_join(thread, &result);
  printf("%ld\n", (long)result);
  usleep(200000);
  PRINT_COUNT(third, 1);
  PRINT_COUNT(cleanup, 1);
  PRINT_COUNT(destructor, 4);
  return 0;
}
