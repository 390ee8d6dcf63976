/* Starts children in the way that argv[1] names. They call only a function that is demoted. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "probe.h"

enum { kThreads = 8, kChildCalls = 1000 };

static volatile int is_done;

KEEP void tiny(void) { EFFECT(); }
KEEP void busy(void) { EFFECT(); }
KEEP void* worker(void* unused) {
  while (!is_done) {
    busy();
    ALLOCATE(32);
    usleep(50);
  }
  return unused;
}

HELPER int call_tiny(void) {
  for (int call = 0; call < kChildCalls; ++call) tiny();
  return 0;
}
KEEP int cloned(void* unused) { return unused != NULL || call_tiny(); }
KEEP void become_child(char** words) {
  if (words != NULL) execv(words[0], words);
  _exit(words != NULL);
}

KEEP pid_t start(int argc, char** argv) {
  static char stack[1 << 16];
  char* words[] = {argv[0], "child", NULL};
  pid_t child = -1;
  if (MODE("fork")) return fork();
  if (MODE("_Fork")) return _Fork();
  if (MODE("syscall")) return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (MODE("clone")) return clone(cloned, stack + sizeof(stack), SIGCHLD, NULL);
  if (MODE("posix_spawn")) posix_spawn(&child, words[0], NULL, NULL, words, environ);
  if (MODE("vfork") && (child = vfork()) == 0) become_child(words);
  if (MODE("vfork-exit") && (child = vfork()) == 0) become_child(NULL);
  return child;
}

int main(int argc, char** argv) {
  if (MODE("child")) return call_tiny();
  for (int call = 0; call < HOT_CALLS; ++call) tiny();
  pthread_t threads[kThreads];
  for (int thread = 0; thread < kThreads; ++thread)
    pthread_create(&threads[thread], NULL, worker, NULL);

  const int children = MODE("fork") ? 200 : 10;
  char command[4096];
  snprintf(command, sizeof(command), "exec '%s' child", argv[0]);
  void* volatile inherited = malloc(32);
  int failures = 0;
  for (int round = 0; round < children; ++round) {
    const pid_t child = start(argc, argv);
    if (child == 0 && MODE("fork")) free(realloc(inherited, 3200));
    if (child == 0) _exit(call_tiny());
    int status = MODE("system") ? system(command) : -1;
    if (child > 0) waitpid(child, &status, 0);
    failures += status != 0;
  }
  free(inherited);
  is_done = 1;
  for (int thread = 0; thread < kThreads; ++thread) pthread_join(threads[thread], NULL);
  PRINT_COUNT(tiny, HOT_CALLS + (MODE("vfork-exit") ? 0 : children * kChildCalls));
  PRINT_COUNT(start, children);
  PRINT_COUNT(main, MODE("vfork") || MODE("posix_spawn") || MODE("system") ? children + 1 : 1);
  return failures;
}
