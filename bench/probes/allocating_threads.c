// Two threads that each keep a few thousand blocks and replace them as fast as they can.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kThreads = 2, kKept = 4096 };

static long rounds;

__attribute__((noinline)) static char* make_message(uint32_t seed) {
  char* message = malloc(16 + seed % 240);
  message[0] = (char)seed;
  return message;
}

static void* work(void* seed) {
  char* kept[kKept] = {0};
  uint32_t random = (uint32_t)(uintptr_t)seed;
  uintptr_t sum = 0;
  for (long round = 0; round < rounds; ++round) {
    random = random * 1664525 + 1013904223;
    char** slot = &kept[random >> 20];
    if (*slot != NULL) sum += (unsigned char)**slot;
    free(*slot);
    *slot = make_message(random >> 8);
  }
  for (int index = 0; index < kKept; ++index) free(kept[index]);
  return (void*)sum;  // NOLINT(performance-no-int-to-ptr)
}

int main(int argc, char** argv) {
  rounds = argc > 1 ? atol(argv[1]) : 5000000;
  pthread_t threads[kThreads];
  for (int index = 0; index < kThreads; ++index) {
    pthread_create(&threads[index], NULL, work,
                   (void*)(uintptr_t)index);  // NOLINT(performance-no-int-to-ptr)
  }
  for (int index = 0; index < kThreads; ++index) {
    void* sum = NULL;
    pthread_join(threads[index], &sum);
    printf("%lu\n", (unsigned long)(uintptr_t)sum);
  }
  return 0;
}
