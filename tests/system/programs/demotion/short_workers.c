/* Each request has a thread or a process of its own, which is mostly over before a tick. Prints how
 * many of the kernel's ticks fell in each half of the work. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "probe.h"

static struct { long parse, reply; } * ticks;

/* The clock that gains a whole tick whenever one finds this thread running. */
HELPER long tick_clock(void) {
  struct timespec now;
  clock_gettime(-4, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

KEEP void parse(int rounds) {
  while (rounds-- > 0) EFFECT();
}
KEEP void reply(int rounds) {
  while (rounds-- > 0) EFFECT();
}

#define REPEAT(step, microseconds)                                                        \
  for (const long end = cpu_microseconds() + (microseconds); cpu_microseconds() < end;) { \
    for (int call = 0; call < 200; ++call) step(1000);                                    \
  }

static long parse_us, reply_us;

KEEP void* serve(void* unused) {
  const long start = tick_clock();
  REPEAT(parse, parse_us)
  const long middle = tick_clock();
  REPEAT(reply, reply_us)
  ticks->parse += middle - start;
  ticks->reply += tick_clock() - middle;
  return unused;
}

int main(int argc, char** argv) {
  ticks = mmap(NULL, sizeof *ticks, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (int call = 0; call < HOT_CALLS; ++call) {
    parse(0);
    reply(0);
  }
  const long sampled_us = MODE("halves") ? 100000 : 500000;
  for (long request = 0; ticks->parse + ticks->reply < sampled_us; ++request) {
    parse_us = reply_us = request % 20 == 0 ? 2500 : 300 + request * 37 % 400;
    if (MODE("halves")) *(request % 3 == 0 ? &parse_us : &reply_us) = 0;
    if (MODE("threads")) {
      pthread_t thread;
      pthread_create(&thread, NULL, serve, NULL);
      pthread_join(thread, NULL);
    } else if (fork() == 0) {
      serve(NULL);
      _exit(0);
    }
    wait(NULL);
  }
  printf("%ld %ld\n", ticks->parse, ticks->reply);
  return 0;
}
