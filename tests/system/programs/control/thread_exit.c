/* Also built as C++, where leaving a thread unwinds its stack. */
#include <pthread.h>

#include "probe.h"

static pthread_key_t key;
static enum { exits, waits, computes, is_asynchronous } way;
static volatile long tiny_calls;

KEEP void cleanup(void* text) { puts((const char*)text); }
KEEP void destructor(void* rounds) {
  ALLOCATE(100);
  if ((long)rounds > 1) pthread_setspecific(key, (char*)rounds - 1);
}

#ifdef __cplusplus
struct Farewell {
  KEEP ~Farewell() { destructor(nullptr); }
};
static thread_local Farewell farewell;
#endif

KEEP void tiny(void) { EFFECT(); }
KEEP void third(void) {
  if (way == waits) pause();
  if (way == computes) pthread_cancel(pthread_self());
  /* NOLINTNEXTLINE(cert-pos47-c) */
  if (way == is_asynchronous) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (; way == is_asynchronous || tiny_calls < HOT_CALLS; tiny_calls = tiny_calls + 1) tiny();
  pthread_testcancel();
  pthread_exit((void*)42);
}
KEEP void second(void) {
  third();
  EFFECT();
}
KEEP void* first(void* unused) {
#ifdef __cplusplus
  (void)&farewell;
#endif
  pthread_setspecific(key, (void*)4);
  pthread_cleanup_push(cleanup, (void*)"cleaned up");
  second();
  pthread_cleanup_pop(0);
  return unused;
}

int main(int argc, char** argv) {
  if (MODE("cancel")) way = waits;
  if (MODE("pending")) way = computes;
  if (MODE("asynchronous")) way = is_asynchronous;
  pthread_key_create(&key, destructor);
  pthread_t thread;
  void* result = NULL;
  pthread_create(&thread, NULL, first, NULL);
  while (way == is_asynchronous && tiny_calls < 100) usleep(100);
  if (way == waits || way == is_asynchronous) pthread_cancel(thread);
  pthread_join(thread, &result);
  printf("%ld\n", (long)result);
  usleep(30000);
  PRINT_COUNT(third, 1);
  PRINT_COUNT(cleanup, 1);
  if (way == computes) PRINT_COUNT(tiny, HOT_CALLS);
  return 0;
}
