/* Waits in the way that its argument names. Prints "NAME NANOSECONDS" for each wait that it times.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define TIMED(name, call)                                \
  do {                                                   \
    const long start = now(CLOCK_MONOTONIC);             \
    call;                                                \
    printf(name " %ld\n", now(CLOCK_MONOTONIC) - start); \
  } while (0)

enum { quick_calls = 1000000, wait_us = 200000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static int ends[2];
static volatile long sink;
static atomic_int waits_begun;
static atomic_long napped;

static inline __attribute__((always_inline)) long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* The time starts only once the other thread is about to wait, however late that is. */
static inline __attribute__((always_inline)) void let_wait(int number) {
  while (waits_begun < number) usleep(100);
  usleep(wait_us);
}

KEPT void compute(long us) {
  const long end = now(CLOCK_THREAD_CPUTIME_ID) + us * 1000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int i = 0; i < 20000; ++i) ++sink;
  }
}

KEPT void nap(int us) {
  if (us > 0 && usleep(us) != 0) abort();
  ++sink;
}

KEPT void take_lock(void) {
  pthread_mutex_lock(&mutex);
  ++sink;
  pthread_mutex_unlock(&mutex);
}

KEPT void receive(void) {
  char byte;
  if (read(ends[0], &byte, 1) != 1) abort();
}

KEPT void neighbour(void) { ++sink; }

KEPT void step(int us) {
  neighbour();
  nap(us);
  ++sink;
}

static void* hold_lock_then_send(void* unused) {
  pthread_mutex_lock(&mutex);
  pthread_barrier_wait(&barrier);
  let_wait(1);
  pthread_mutex_unlock(&mutex);
  let_wait(2);
  if (write(ends[1], "", 1) != 1) abort();
  return unused;
}

static void* nap_in_thread(void* us) {
  const long start = now(CLOCK_MONOTONIC);
  ++waits_begun;
  nap(*(int*)us);
  napped += now(CLOCK_MONOTONIC) - start;
  return us;
}

static void* compete(void* unused) {
  compute(wait_us);
  return unused;
}

KEPT void kinds(void) {
  pthread_t other;
  if (pipe(ends) != 0) abort();
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&other, NULL, hold_lock_then_send, NULL);
  TIMED("start", pthread_barrier_wait(&barrier));
  TIMED("take_lock", (++waits_begun, take_lock()));
  TIMED("receive", (++waits_begun, receive()));
  TIMED("nap", nap(wait_us));
  compute(wait_us / 4);
  TIMED("join", pthread_join(other, NULL));
}

KEPT void warm_up(void) {
  for (int i = 0; i < quick_calls; ++i) {
    step(0);
    take_lock();
  }
}

KEPT void turns_slow(void) {
  const long start = now(CLOCK_MONOTONIC);
  for (int i = 0; i < 40; ++i) {
    step(wait_us / 40);
    compute(0);
  }
  printf("nap %ld\n", now(CLOCK_MONOTONIC) - start);
}

KEPT void crowded(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  pthread_t other;
  pthread_create(&other, NULL, compete, NULL);
  compute(wait_us);
  pthread_join(other, NULL);
}

KEPT void killed(void) {
  static int forever = 900000000;
  pthread_t other;
  pthread_create(&other, NULL, nap_in_thread, &forever);
  let_wait(1);
  raise(SIGKILL);
}

KEPT void many_threads(void) {
  static int us = 3 * wait_us;
  pthread_t threads[300];
  for (int i = 0; i < 300; ++i) pthread_create(&threads[i], NULL, nap_in_thread, &us);
  for (int i = 0; i < 300; ++i) pthread_join(threads[i], NULL);
  printf("nap %ld\n", (long)napped);
}

KEPT void in_child(void (*work)(void)) {
  if (fork() == 0) {
    work();
    exit(0);
  }
  wait(NULL);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], "warm_up") == 0) warm_up();
    if (strcmp(argv[i], "kinds") == 0) kinds();
    if (strcmp(argv[i], "turns_slow") == 0) turns_slow();
    if (strcmp(argv[i], "crowded") == 0) crowded();
    if (strcmp(argv[i], "killed") == 0) killed();
    if (strcmp(argv[i], "many_threads") == 0) many_threads();
    if (strcmp(argv[i], "kinds_in_child") == 0) in_child(kinds);
    if (strcmp(argv[i], "killed_in_child") == 0) in_child(killed);
  }
  return 0;
}
