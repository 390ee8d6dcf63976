/* Two fibers yield from nested calls. The second finishes on another thread. */
#include <pthread.h>
#include <ucontext.h>

#include "probe.h"

enum { kStackBytes = 1 << 16, kRounds = 3 };

static ucontext_t scheduler;
static ucontext_t fibers[2];

KEEP void yield(int fiber) {
  swapcontext(&fibers[fiber], &scheduler);
  EFFECT();
}
KEEP void work_a(void) { spin(10); }
KEEP void work_b(void) { spin(20); }
KEEP void step_a(void) {
  yield(0);
  work_a();
  EFFECT();
}
KEEP void step_b(void) {
  yield(1);
  work_b();
  EFFECT();
}
KEEP void fiber_a(void) {
  for (int round = 0; round < kRounds; ++round) step_a();
  EFFECT();
}
KEEP void fiber_b(void) {
  for (int round = 0; round < kRounds; ++round) step_b();
  EFFECT();
}

KEEP void resume(int fiber) {
  swapcontext(&scheduler, &fibers[fiber]);
  EFFECT();
}
KEEP void* elsewhere(void* unused) {
  resume(1);
  return unused;
}
KEEP void between(void) { spin(5); }

int main(int argc, char** argv) {
  char local_stacks[2][kStackBytes];
  static char static_stacks[2][kStackBytes];
  for (int fiber = 0; fiber < 2; ++fiber) {
    getcontext(&fibers[fiber]);
    fibers[fiber].uc_stack =
        (stack_t){MODE("local") ? local_stacks[fiber] : static_stacks[fiber], 0, kStackBytes};
    fibers[fiber].uc_link = &scheduler;
    makecontext(&fibers[fiber], fiber == 0 ? fiber_a : fiber_b, 0);
  }
  for (int round = 0; round < kRounds; ++round) {
    resume(0);
    resume(1);
    between();
  }
  resume(0);
  pthread_t thread;
  pthread_create(&thread, NULL, elsewhere, NULL);
  pthread_join(thread, NULL);
  PRINT_COUNT(yield, 2 * kRounds);
  PRINT_COUNT(work_b, kRounds);
  return 0;
}
