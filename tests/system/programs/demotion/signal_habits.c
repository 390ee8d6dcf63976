/* Uses signals in the ways that a sampler's own signal would disturb. */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

#include "probe.h"

static volatile long profiling_signals;
static ucontext_t caller;

KEEP void count_signal(int number) { profiling_signals = profiling_signals + (number == SIGPROF); }
/* Longer than a tick: a thread that is woken at one could otherwise always stop before the next. */
UNHOOKED KEEP void compute(void) { spin(5); }
UNHOOKED KEEP void on_small_stack(void) {
  for (long round = 0; round < 100000000; ++round) EFFECT();
}

KEEP void* run(void* arguments) {
  char** argv = arguments;
  const int argc = 2;
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  static char tiny_stack[2048];
  if (MODE("tiny-alternate")) sigaltstack(&(stack_t){tiny_stack, 0, sizeof(tiny_stack)}, NULL);
  if (MODE("block")) pthread_sigmask(SIG_BLOCK, &all, NULL);
  const struct timespec moment = {0, 100000};
  int surprises = 0;
  for (int round = 0; round < 12; ++round) {
    for (int number = 1; MODE("reset") && number < NSIG; ++number) signal(number, SIG_DFL);
    for (int number = 1; MODE("raw") && number < NSIG; ++number) {
      syscall(SYS_rt_sigaction, number, (long[4]){0}, NULL, 8);
      syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){-1}, NULL, 8);
    }
    compute();
    if (MODE("own-timer") || MODE("setuid")) continue;
    surprises += ppoll(NULL, 0, &moment, &none) != 0;
    surprises += sigtimedwait(&all, NULL, &moment) != -1 || errno != EAGAIN;
    surprises += nanosleep(&moment, NULL) != 0;
  }
  stack_t alternate;
  sigaltstack(NULL, &alternate);
  printf("%d surprises, alternate stack %d\n", surprises, alternate.ss_flags);
  return NULL;
}

int main(int argc, char** argv) {
  if (MODE("own-timer")) {
    signal(SIGPROF, count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
  }
  if (MODE("small-stack")) {
    static struct {
      char guard[4096];
      char stack[512];
    } memory;
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){memory.stack, 0, sizeof(memory.stack)};
    fiber.uc_link = &caller;
    makecontext(&fiber, on_small_stack, 0);
    swapcontext(&caller, &fiber);
    static const char untouched[sizeof(memory.guard)];
    printf("overflowed: %d\n", memcmp(memory.guard, untouched, sizeof(untouched)) != 0);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, run, argv);
  /* glibc applies this to all threads with the signal that the sampler shares. */
  if (MODE("setuid")) printf("setuid: %d\n", setuid(getuid()));
  pthread_join(thread, NULL);
  printf("own timer fired: %d\n", profiling_signals > 0);
  return 0;
}
