/* Each workload runs a few phase_* functions and times them itself.
 * It prints "truth NAME SECONDS" on stderr and a checksum on stdout, so a plain
 * build says where the time really goes and every build must agree on the result. */
#ifndef PHASES_H
#define PHASES_H

#include <stdio.h>
#include <time.h>

#if defined(__clang__)
#define PHASE __attribute__((noinline))
#else
#define PHASE __attribute__((noipa))
#endif

#define RUN_PHASE(name, ...)                                                                \
  do {                                                                                      \
    struct timespec from, to;                                                               \
    clock_gettime(CLOCK_MONOTONIC, &from);                                                  \
    name(__VA_ARGS__);                                                                      \
    clock_gettime(CLOCK_MONOTONIC, &to);                                                    \
    fprintf(stderr, "truth %s %.6f\n", #name,                                               \
            (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) / 1e9); \
  } while (0)

#endif
