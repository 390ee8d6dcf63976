/* Leaves or switches stacks in ways that a tracer does not expect. */
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "probe.h"

enum { kStackBytes = 1 << 16, kRounds = 100 };

static char stack[kStackBytes];
static ucontext_t contexts[2];
static ucontext_t scheduler;
static volatile int turns;

KEEP void tiny(void) { EFFECT(); }
KEEP void last(void) { EFFECT(); }

KEEP void make_fiber(ucontext_t* fiber, void (*body)(void)) {
  getcontext(fiber);
  fiber->uc_stack = (stack_t){stack, 0, kStackBytes};
  fiber->uc_link = &scheduler;
  makecontext(fiber, body, 0);
}

/* As Ruby and PostgreSQL can be built to do. */
static void* target[5];
KEEP void step(void) { __builtin_longjmp(target, 1); }
KEEP void jump(void) {
  if (__builtin_setjmp(target) == 0) step();
  turns = turns + 1;
}

/* A timer's handler abandons whatever it interrupted, which is often a hook. */
static sigjmp_buf deadline;
KEEP void expire(int number) { siglongjmp(deadline, number); }
KEEP void run_until_timeouts(void) {
  signal(SIGALRM, expire);
  for (; turns < kRounds; turns = turns + 1) {
    if (sigsetjmp(deadline, 1) != 0) continue;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
    for (;;) tiny();
  }
  PRINT_COUNT(expire, kRounds);
}

/* Coroutines that take turns on one stack, and are copied out of it, as greenlets are. */
KEEP void yield(void) {
  swapcontext(&contexts[turns % 2], &scheduler);
  EFFECT();
}
KEEP void coroutine(void) {
  for (;;) yield();
}
KEEP void run_copied(void) {
  static char saved[2][kStackBytes];
  for (; turns < kRounds; turns = turns + 1) {
    memcpy(stack, saved[turns % 2], kStackBytes);
    if (turns < 2) make_fiber(&contexts[turns], coroutine);
    swapcontext(&scheduler, &contexts[turns % 2]);
    memcpy(saved[turns % 2], stack, kStackBytes);
  }
  PRINT_COUNT(yield, kRounds);
}

int main(int argc, char** argv) {
  while (MODE("builtin-jump") && turns < HOT_CALLS) jump();
  if (MODE("builtin-jump")) PRINT_COUNT(step, HOT_CALLS);
  if (MODE("timeout")) run_until_timeouts();
  if (MODE("copied")) run_copied();
  last();
  EFFECT();
  return 0;
}
