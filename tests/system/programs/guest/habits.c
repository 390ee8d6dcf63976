/* Things that programs do to a library that lives inside them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "probe.h"

KEEP int tiny(int value) {
  __asm__ volatile("" : "+r"(value));
  return value + 1;
}

static void call_tiny(int times) {
  for (int call = 0; call < times; ++call) tiny(call);
  PRINT_COUNT(tiny, times);
}

static void patch_own_code(void) {
  volatile char* code = (volatile char*)tiny;
  const uintptr_t page = getpagesize();
  mprotect((char*)code - (uintptr_t)code % page, page, PROT_READ | PROT_WRITE | PROT_EXEC);
  call_tiny(1000000);
  *code = *code;
}

static void use_plugin(void* plugin) {
  void* (*exchange)(void*) = (void* (*)(void*))dlsym(plugin, "exchange");
  for (int call = 0; call < 1000; ++call) free(exchange(malloc(111)));
  puts("count exchange 1000");
}

static void work_in_plugin(void* plugin) {
  printf("%d\n", ((int (*)(int))dlsym(plugin, "work"))(1000000));
  puts("count work 1\ncount step 1000000");
}

KEEP void on_tick(int signal) { (void)signal; }

KEEP void compute(void) { spin(200); }

static void keep_own_timer(void) {
  const struct itimerval often = {{0, 1000}, {0, 1000}};
  signal(SIGPROF, on_tick);
  setitimer(ITIMER_PROF, &often, NULL);
  compute();
  EFFECT();
}

static void restart_with_little_memory(char* program) {
  const struct rlimit limit = {100 << 20, 100 << 20};
  setrlimit(RLIMIT_AS, &limit);
  execl(program, program, "count", NULL);
}

int main(int argc, char** argv) {
  const char* path = argv[argc - 1];
  if (MODE("count")) call_tiny(1000);
  if (MODE("patch")) patch_own_code();
  if (MODE("timer")) keep_own_timer();
  if (MODE("limit")) restart_with_little_memory(argv[0]);
  if (MODE("clearenv") && clearenv() == 0) work_in_plugin(dlopen(path, RTLD_NOW));
  if (MODE("dlopen")) work_in_plugin(dlopen(path, RTLD_NOW));
  if (MODE("dlmopen")) work_in_plugin(dlmopen(LM_ID_NEWLM, path, RTLD_NOW));
  if (MODE("deepbind")) use_plugin(dlopen(path, RTLD_NOW | RTLD_DEEPBIND));
  return 0;
}
