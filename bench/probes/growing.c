// A program that grows in one dimension. Usage: growing DIMENSION COUNT [wait]
// With `wait` it then prints a line, and stays until its input ends.
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../workloads/phases.h"

extern char** environ;

typedef void Leaf(void);
typedef void Step(long route, Leaf* leaf);

enum { kSteps = 8 };
static Step* const steps[kSteps];
static volatile long done;
static void* volatile newest_block;
static pthread_barrier_t all_started;

// The digits of `route` choose the functions through which `leaf` is reached.
#define STEP(digit)                                              \
  PHASE static void step##digit(long route, Leaf* leaf) {        \
    if (route == 0) leaf();                                      \
    if (route != 0) steps[route % kSteps](route / kSteps, leaf); \
    done += (digit);                                             \
  }
STEP(0)
STEP(1)
STEP(2)
STEP(3)
STEP(4)
STEP(5)
STEP(6)
STEP(7)
static Step* const steps[kSteps] = {step0, step1, step2, step3, step4, step5, step6, step7};

PHASE static void count_one(void) { ++done; }

PHASE static void keep_block(void) {
  void** block = malloc(16 + done % 200);
  *block = newest_block;
  newest_block = block;
  ++done;
}

static void paths(long count) {
  for (long route = 0; route < count; ++route) step0(route, count_one);
}

static void sites(long count) {
  for (long route = 0; route < count; ++route) step0(route, keep_block);
}

static void blocks(long count) {
  while (count-- > 0) keep_block();
}

static void* work_beside_others(void* unused) {
  paths(20);
  pthread_barrier_wait(&all_started);
  return unused;
}

static void threads(long count) {
  pthread_t* started = calloc(count, sizeof *started);
  pthread_barrier_init(&all_started, NULL, count);
  for (long index = 0; index < count; ++index) {
    if (pthread_create(&started[index], NULL, work_beside_others, NULL) != 0) exit(1);
  }
  for (long index = 0; index < count; ++index) pthread_join(started[index], NULL);
  free(started);
}

static void forks(long count) {
  while (count-- > 0) {
    if (fork() == 0) {
      sites(20);
      _exit(0);
    }
    if (wait(NULL) < 0) exit(1);
  }
}

static void programs(long count) {
  char* words[] = {"growing", "sites", "20", NULL};
  while (count-- > 0) {
    if (posix_spawn(NULL, "/proc/self/exe", NULL, NULL, words, environ) != 0) exit(1);
    wait(NULL);
  }
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*grow)(long count);
  } dimensions[] = {{"paths", paths},     {"sites", sites}, {"blocks", blocks},
                    {"threads", threads}, {"forks", forks}, {"programs", programs}};
  for (size_t index = 0; argc > 2 && index < sizeof dimensions / sizeof *dimensions; ++index) {
    if (strcmp(argv[1], dimensions[index].name) != 0) continue;
    dimensions[index].grow(atol(argv[2]));
    if (argc > 3 && puts("waiting") >= 0 && fflush(stdout) == 0) getchar();
    return 0;
  }
  return 2;
}
