#include <setjmp.h>
#include <signal.h>

#include "probe.h"

static sigjmp_buf target;
static int from_handler;

KEEP void handler(int signal) { siglongjmp(target, signal); }
KEEP void third(void) {
  if (from_handler) raise(SIGUSR1);
  longjmp(target, 1);
}
KEEP void second(void) {
  third();
  EFFECT();
}
KEEP void first(void) {
  second();
  EFFECT();
}
KEEP void last(void) { EFFECT(); }

int main(int argc, char** argv) {
  static char alternate[1 << 16];
  const stack_t stack = {alternate, 0, sizeof(alternate)};
  const struct sigaction action = {.sa_handler = handler,
                                   .sa_flags = MODE("alternate") ? SA_ONSTACK : 0};
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &action, NULL);
  from_handler = !MODE("plain");

  const long jumps = from_handler ? 10000 : 100000;
  for (volatile long jump = 0; jump < jumps; ++jump) {
    if (sigsetjmp(target, from_handler) == 0) first();
  }
  last();
  PRINT_COUNT(first, jumps);
  PRINT_COUNT(third, jumps);
  PRINT_COUNT(handler, from_handler ? jumps : 0);
  return 0;
}
