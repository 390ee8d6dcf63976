// usage: cases NAME [ARGUMENT...]
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "site.h"

static char** arguments;
static pthread_barrier_t barrier;

static void run_threads(int count, void* (*routine)(void*)) {
  pthread_t threads[8];
  pthread_barrier_init(&barrier, NULL, count);
  for (intptr_t i = 0; i < count; ++i) pthread_create(&threads[i], NULL, routine, (void*)i);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

SITE void* load(size_t size) { return keep(malloc(size)); }
SITE void release(void* block) {
  free(block);
  keep(NULL);
}

SITE void simple(void) {
  void* large = load(4096);
  load(64);
  release(large);
  release(load(36));
}

SITE void realloc_corners(void) {
  void* block = keep(realloc(keep(NULL), 1000));
  block = keep(realloc(block, 900));
  errno = 0;
  CHECK(keep(realloc(keep(block), (size_t)keep((void*)(SIZE_MAX / 2)))) == NULL && errno == ENOMEM);
  CHECK(keep(calloc((size_t)keep((void*)SIZE_MAX), 2)) == NULL);
  keep(realloc(keep(malloc(50)), 0));
  keep(malloc(0));
  free(keep(NULL));
}

static void* churn(void* unused) {
  for (int i = 0; i < 100000; ++i) free(keep(realloc(load(24), 200 + i % 64)));
  return unused;
}

SITE void reuse_across_threads(void) { run_threads(4, churn); }

// The threads hold their blocks all at once only in the middle round.
static void* take_turns(void* index) {
  for (int round = 0; round < 5; ++round) {
    void* block = round == 2 || round % 4 == (intptr_t)index ? load(1000000) : NULL;
    pthread_barrier_wait(&barrier);
    free(block);
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

SITE void peak_across_threads(void) { run_threads(4, take_turns); }

static void* free_it(void* block) {
  free(block);
  return load(24);
}

SITE void free_elsewhere(void) {
  for (int i = 0; i < 300; ++i) {
    pthread_t thread;
    load(24);
    pthread_create(&thread, NULL, free_it, load(24));
    pthread_join(thread, NULL);
  }
}

SITE void free_again(void* block) {
  free(block);
  keep(NULL);
}

SITE void double_free(void) {
  void* block = load(40);
  release(block);
  free_again(block);
}

SITE void invalid_free(void) { free_again((char*)load(40) + 1); }

SITE void invalid_realloc(void) { keep(realloc(keep((char*)load(40) + 1), 80)); }

SITE void fork_and_free(void) {
  void* inherited = load(1111);
  for (int i = 0; i < 3; ++i) {
    if (fork() == 0) {
      release(inherited);
      load(2222);
      _exit(0);
    }
    wait(NULL);
  }
  release(inherited);
}

static void* fork_often(void* index) {
  if (index != NULL) return churn(NULL);
  for (int i = 0; i < 50; ++i) {
    if (fork() == 0) _exit(load(33) == NULL);
    wait(NULL);
  }
  return NULL;
}

SITE void fork_among_threads(void) { run_threads(4, fork_often); }

SITE void* fill_cache(void** next) { return memcpy(keep(malloc(1000)), &next, sizeof next); }
SITE void drip(void) { keep(malloc(16)); }

static inline __attribute__((always_inline)) long nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

// Goes on until neither the filling nor any one delay is a large part of the run.
SITE void slow_leak(void) {
  const long start = nanoseconds();
  void** cache = NULL;
  for (int i = 0; i < 30000; ++i) cache = fill_cache(cache);
  long last = start;
  long longest = 0;
  for (int request = 0; request < 1000 || last - start < 5 * longest; ++request) {
    release(load(100));
    drip();
    usleep(100);
    const long now = nanoseconds();
    if (now - last > longest) longest = now - last;
    last = now;
  }
}

SITE void short_lived(void) {
  for (long i = atol(arguments[0]); i > 0; --i) release(load(16 + i % 100));
}

// Sends the collector a signal, after it has had time to start reading.
SITE void without_collector(void) {
  int collector = 0;
  release(load(1));
  CHECK(puts("ready") >= 0 && fflush(stdout) == 0 && scanf("%d", &collector) == 1);
  kill(collector, atoi(arguments[1]));
  short_lived();
  kill(collector, SIGCONT);
}

SITE void recurse(int depth) {
  if (depth > 0) recurse(depth - 1);
  if (depth == 0) load(7);
  keep(NULL);
}

SITE void deep(void) {
  recurse(20);
  recurse(5000);
}

// Both ways to `load` have frames of the same size, and those of the callers vary with the data.
SITE void left(int path);
SITE void right(int path);
static inline __attribute__((always_inline)) void branch(int path) {
  keep(__builtin_alloca(16 + (size_t)(path & 2) * 16));
  path == 1 ? release(load(8)) : path % 2 ? right(path / 2) : left(path / 2);
  keep(NULL);
}
SITE void left(int path) {
  branch(path);
  keep(left);
}
SITE void right(int path) {
  branch(path);
  keep(right);
}

SITE void all_paths(void) {
  for (int round = 0; round < 3; ++round) {
    for (int path = 1024; path < 2048; ++path) left(path);
  }
}

SITE void plugins(void) {
  for (char** path = arguments; *path != NULL; ++path) {
    void* plugin = dlopen(*path, RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "run_plugin"))();
    dlclose(plugin);
  }
}

static void* freed_at_exit;
static void clear_up(void) { free(freed_at_exit); }

SITE void leaks(void) {
  freed_at_exit = load(999);
  atexit(clear_up);
  drip();
  keep(strdup(arguments[0]));
  puts("stdout has a buffer now");
}

int main(int argc, char** argv) {
  arguments = argv + 2;
#define RUN(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) name()
  RUN(simple);
  RUN(realloc_corners);
  RUN(reuse_across_threads);
  RUN(peak_across_threads);
  RUN(free_elsewhere);
  RUN(double_free);
  RUN(invalid_free);
  RUN(invalid_realloc);
  RUN(fork_and_free);
  RUN(fork_among_threads);
  RUN(slow_leak);
  RUN(short_lived);
  RUN(without_collector);
  RUN(deep);
  RUN(all_paths);
  RUN(plugins);
  RUN(leaks);
  return keep(NULL) != NULL;
}
