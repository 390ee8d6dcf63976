/* Shared by the test programs. Nothing here is a function that stint would count. */
#ifndef PROBE_H
#define PROBE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

#ifdef __clang__
#define UNHOOKED __attribute__((xray_never_instrument, no_instrument_function))
#else
#define UNHOOKED __attribute__((no_instrument_function))
#endif

/* A side effect that stops a call from being dropped, or the call before it becoming a jump. */
#define EFFECT() __asm__ volatile("" ::: "memory")

/* Compilers drop a plain free(malloc(bytes)). */
#define ALLOCATE(bytes)                   \
  do {                                    \
    void* volatile brief = malloc(bytes); \
    free(brief);                          \
  } while (0)

#define PRINT_COUNT(function, calls) printf("count %s %ld\n", #function, (long)(calls))

#define MODE(name) (argc > 1 && strcmp(argv[1], name) == 0)

#define HELPER static inline __attribute__((always_inline, no_instrument_function, unused))

HELPER long cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Computes in the calling function until it has had this much CPU time. */
HELPER void spin(long milliseconds) {
  const long end = cpu_microseconds() + milliseconds * 1000;
  while (cpu_microseconds() < end) {
    for (int round = 0; round < 200000; ++round) EFFECT();
  }
}

/* Enough calls for any tiny function to be demoted. */
#define HOT_CALLS 200000

#endif
