/* Lawful things that few programs do, and that a guest library easily gets wrong. argv[1] names
 * one, and argv[2] a plugin. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "probe.h"

enum { kPageBytes = 4096 };

static char** arguments;
static _Atomic long calls;

KEEP void tiny(void) { EFFECT(); }
KEEP void* hot(void* unused) {
  for (int call = 0; call < HOT_CALLS; ++call) tiny();
  ALLOCATE(50);
  calls += HOT_CALLS;
  return unused;
}
KEEP void print_count(void) { PRINT_COUNT(tiny, calls); }

KEEP void in_thread(void* (*routine)(void*), const pthread_attr_t* attributes) {
  pthread_t thread;
  if (pthread_create(&thread, attributes, routine, NULL) != 0) exit(1);
  pthread_join(thread, NULL);
}
KEEP void* in_child(void* unused) {
  if (fork() == 0) _exit(hot(NULL) != NULL);
  int status = -1;
  wait(&status);
  if (status != 0) exit(2);
  calls += HOT_CALLS;
  return unused;
}
KEEP void* in_plugin(void* unused) {
  void* plugin = dlopen(arguments[2], RTLD_NOW);
  ((void (*)(int))dlsym(plugin, "work"))(3000);
  dlclose(plugin);
  return unused;
}
KEEP void everywhere(void) {
  hot(NULL);
  in_thread(hot, NULL);
  in_child(NULL);
  in_plugin(NULL);
  PRINT_COUNT(plugin_tiny, 3000);
}

KEEP void* after_main(void* main_thread) {
  pthread_join((pthread_t)main_thread, NULL);
  everywhere();
  return NULL;
}
KEEP void main_thread_leaves_first(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, after_main, (void*)pthread_self());
  pthread_exit(NULL);
}

KEEP void smallest_stack(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  in_thread(hot, &attributes);
}

/* Both grandchildren are process 1, where the system allows that. */
KEEP void pid_namespaces(void) {
  for (int round = 0; round < 2; ++round) {
    if (fork() == 0) {
      unshare(CLONE_NEWUSER | CLONE_NEWPID);
      _exit(in_child(NULL) != NULL);
    }
    wait(NULL);
    calls += HOT_CALLS;
  }
}

KEEP void* print_depth(void* unused) {
  void* frames[50];
  printf("%d frames\n", backtrace(frames, 50));
  return unused;
}
KEEP void own_backtrace(void) {
  print_depth(hot(NULL));
  in_thread(print_depth, NULL);
}

/* As servers do, to make room for the title that ps shows. */
KEEP void overwritten_environment(void) {
  for (char** entry = environ; *entry != NULL; ++entry) {
    char* original = *entry;
    *entry = strdup(original);
    memset(original, 0, strlen(original));
  }
  everywhere();
}

/* As servers do, to put their code on huge pages. */
KEEP void remapped_code(void) {
  extern char etext;
  char* begin = (char*)tiny - (uintptr_t)tiny % kPageBytes;
  const size_t bytes = &etext - begin;
  char* copy = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memcpy(copy, begin, bytes), bytes, PROT_READ | PROT_EXEC);
  mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, begin);
  everywhere();
}

KEEP void floating_point_traps(void) {
  feenableexcept(FE_ALL_EXCEPT);
  everywhere();
}

KEEP void* exec_through_loader(void* unused) {
  execl("/lib64/ld-linux-x86-64.so.2", "loader", arguments[0], "smallest_stack", NULL);
  return unused;
}
KEEP void exec_from_a_thread(void) { in_thread(exec_through_loader, NULL); }

KEEP void forking_handler(int number) { in_child((void*)(intptr_t)number); }
KEEP void fork_in_a_handler(void) {
  signal(SIGUSR1, forking_handler);
  raise(SIGUSR1);
}

KEEP void* reload(void* unused) {
  for (int round = 0; round < 30; ++round) in_plugin(NULL);
  return unused;
}
KEEP void racing_loads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, reload, NULL);
  reload(NULL);
  pthread_join(thread, NULL);
  PRINT_COUNT(plugin_tiny, 2 * 30 * 3000);
}

int main(int argc, char** argv) {
  arguments = argv;
  atexit(print_count);
#define RUN(name) \
  if (MODE(#name)) name()
  RUN(main_thread_leaves_first);
  RUN(smallest_stack);
  RUN(pid_namespaces);
  RUN(own_backtrace);
  RUN(overwritten_environment);
  RUN(remapped_code);
  RUN(floating_point_traps);
  RUN(exec_from_a_thread);
  RUN(fork_in_a_handler);
  RUN(racing_loads);
  return 0;
}
