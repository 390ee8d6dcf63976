#include <signal.h>
#include <sys/time.h>

#include "probe.h"

static volatile long signals;

KEEP void tiny(void) { EFFECT(); }
KEEP void in_handler(void) {
  tiny();
  EFFECT();
}
KEEP void handler(int signal) {
  (void)signal;
  in_handler();
  signals = signals + 1;
}
KEEP void loop(long calls) {
  while (calls-- > 0) tiny();
  EFFECT();
}

int main(int argc, char** argv) {
  static char alternate[1 << 16];
  const stack_t stack = {alternate, 0, sizeof(alternate)};
  const struct sigaction action = {.sa_handler = handler,
                                   .sa_flags = MODE("alternate") ? SA_ONSTACK : 0};
  sigaltstack(&stack, NULL);
  sigaction(SIGALRM, &action, NULL);

  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  long loops = 0;
  for (; signals < 500; ++loops) loop(100000);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

  PRINT_COUNT(loop, loops);
  PRINT_COUNT(in_handler, signals);
  PRINT_COUNT(tiny, loops * 100000 + signals);
  return 0;
}
