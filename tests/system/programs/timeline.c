/* One scenario for each first argument. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <stint.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OWN __attribute__((noinline))
#define KEEP() __asm__ volatile("" ::: "memory")

OWN void leaf(void) { KEEP(); }

OWN void branch(void) {
  leaf();
  leaf();
  KEEP();
}

OWN void* work(void* calls) {
  for (long call = 0; call < (long)calls; ++call) branch();
  return NULL;
}

OWN void nap(long milliseconds) {
  const struct timespec time = {0, milliseconds * 1000000};
  nanosleep(&time, NULL);
  KEEP();
}

OWN void descend(long levels, long calls) {
  if (levels > 0) {
    descend(levels - 1, calls);
  } else {
    work((void*)calls);
  }
  KEEP();
}

static void story(void) {
  STINT_MARK("start");
  {
    STINT_SCOPE_NUMBER("request", -7);
    STINT_COUNTER("queue", 2.5);
    branch();
  }
  STINT_BEGIN_TEXT("request", "GET /\n");
  nap(60);
  STINT_END();
  STINT_SCOPE("request");
}

static void threads(long count, long calls) {
  pthread_t ids[64];
  for (long i = 0; i < count; ++i) pthread_create(&ids[i], NULL, work, (void*)calls);
  for (long i = 0; i < count; ++i) pthread_join(ids[i], NULL);
}

static inline __attribute__((always_inline)) long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Says on standard error how many nanoseconds were recorded at most: in all, and in the last nap.
 */
static void switches(void) {
  work((void*)50000);
  nap(100);
  STINT_COUNTER("level", 1000);
  const long reset = now();
  STINT_RESET();
  work((void*)3000);
  STINT_COUNTER("level", 1);
  STINT_SNAPSHOT();
  STINT_PAUSE();
  const long paused = now();
  work((void*)50000);
  nap(100);
  STINT_MARK("hidden");
  STINT_COUNTER("level", 2000);
  const long resumed = now();
  STINT_RESUME();
  work((void*)200);
  const long last_nap = now();
  nap(1);
  const long end = now();
  fprintf(stderr, "%ld %ld\n", paused - reset + end - resumed, end - last_nap);
}

/* Makes as many calls as each line of input says. */
static void serve(void) {
  printf("%d\n", getpid());
  for (long calls; fflush(stdout), scanf("%ld", &calls) == 1; puts("done")) {
    work((void*)calls);
    static void* volatile kept;
    kept = malloc(12345);
    (void)kept;
  }
}

static volatile int contended;

OWN void take_lock(void) {
  if (contended) usleep(50000);
  contended = 0;
  KEEP();
}

OWN void handle(long request) {
  contended = request == 150000;
  for (int i = 0; i < 4; ++i) take_lock();
  KEEP();
}

static void stall(void) {
  for (long request = 0; request < 200000; ++request) {
    STINT_SCOPE_NUMBER("request", request);
    handle(request);
  }
}

int main(int argc, char** argv) {
  const char* name = argv[1];
  const long first = argc > 2 ? atol(argv[2]) : 0;
  const long second = argc > 3 ? atol(argv[3]) : 0;
  if (!strcmp(name, "story")) story();
  if (!strcmp(name, "threads")) threads(first, second);
  if (!strcmp(name, "switches")) switches();
  if (!strcmp(name, "serve")) serve();
  if (!strcmp(name, "stall")) stall();
  if (!strcmp(name, "deep")) descend(first, second);
  if (!strcmp(name, "fork")) {
    const pid_t child = fork();
    work((void*)(child == 0 ? first : second));
    wait(NULL);
  }
  if (!strcmp(name, "snapshots")) {
    for (int i = 0; i < first; ++i) STINT_SNAPSHOT();
  }
  if (!strcmp(name, "crash")) {
    STINT_SCOPE_NUMBER("doomed", 13);
    work((void*)first);
    STINT_MARK("last words");
    raise(SIGKILL);
  }
  return 0;
}
