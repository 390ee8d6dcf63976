/* Threads call 64 tiny functions while those are being demoted. With a number of seconds as its
 * argument, some turn slow now and then, so that they are promoted and demoted again. */
#include <pthread.h>

#include "probe.h"

#define EACH_OF_8(use, n) \
  use(n##0) use(n##1) use(n##2) use(n##3) use(n##4) use(n##5) use(n##6) use(n##7)
#define EACH_OF_16(use, n) EACH_OF_8(use, n##0) EACH_OF_8(use, n##1)
#define EACH(use) EACH_OF_16(use, 1) EACH_OF_16(use, 2) EACH_OF_16(use, 3) EACH_OF_16(use, 4)
#define DEFINE(n)               \
  KEEP void tiny##n(int slow) { \
    if (slow) spin(25);         \
    EFFECT();                   \
  }
#define ADDRESS(n) tiny##n,
#define PRINT(n) PRINT_COUNT(tiny##n, all_rounds);

enum { kThreads = 8, kFunctions = 64, kRounds = 20000 };

EACH(DEFINE)
static void (*const functions[])(int) = {EACH(ADDRESS)};
static time_t deadline;
static _Atomic long all_rounds;

KEEP void* worker(void* seed) {
  unsigned random = (unsigned)(long)seed;
  do {
    const int slow = deadline != 0 ? rand_r(&random) % kFunctions : -1;
    for (int round = 0; round < kRounds; ++round) {
      for (int index = 0; index < kFunctions; ++index)
        functions[index](round == 0 && index == slow);
    }
    all_rounds += kRounds;
  } while (time(NULL) < deadline);
  return seed;
}

int main(int argc, char** argv) {
  if (argc > 1) deadline = time(NULL) + atoi(argv[1]);
  pthread_t threads[kThreads];
  for (long index = 0; index < kThreads; ++index)
    pthread_create(&threads[index], NULL, worker, (void*)index);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
  EACH(PRINT)
  return 0;
}
