/* Threads and handlers that run nothing but demoted code, while main runs it too. */
#include <aio.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <threads.h>

#include "probe.h"

enum { kCalls = 2000000 };

static _Atomic long calls;
static _Atomic int finished;

KEEP void tiny(void) { EFFECT(); }
HELPER void work(int is_real) {
  if (!is_real) return;
  for (int call = 0; call < kCalls; ++call) tiny();
  calls += kCalls;
  ++finished;
}
KEEP void* posix_thread(void* is_real) {
  work(is_real != NULL);
  return NULL;
}
KEEP int c11_thread(void* is_real) {
  work(is_real != NULL);
  return 0;
}
KEEP void notified(union sigval is_real) { work(is_real.sival_int); }
KEEP void handler(int is_real) { work(is_real); }

int main(int argc, char** argv) {
  for (int call = 0; call < HOT_CALLS; ++call, ++calls) {
    tiny();
    posix_thread(NULL);
    c11_thread(NULL);
    notified((union sigval){0});
    handler(0);
  }
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified, .sigev_value = {1}};
  char byte = 0;
  struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY),
                          .aio_buf = &byte,
                          .aio_nbytes = 1,
                          .aio_sigevent = event};
  pthread_t thread;
  timer_t timer;
  signal(SIGUSR1, handler);
  if (MODE("pthread")) pthread_create(&thread, NULL, posix_thread, &thread);
  if (MODE("c11")) thrd_create(&thread, c11_thread, &thread);
  if (MODE("aio")) aio_read(&request);
  if (MODE("signal")) raise(SIGUSR1);
  if (MODE("timer") && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL);
  }
  long own_calls = 0;
  for (; !finished; ++own_calls) tiny();
  PRINT_COUNT(tiny, calls + own_calls);
  return 0;
}
