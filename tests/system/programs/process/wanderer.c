/* Opens ./near.so, then changes folder and forks before it first calls the library. */
#include <dlfcn.h>
#include <sys/wait.h>

#include "probe.h"

int main(void) {
  void* library = dlopen("./near.so", RTLD_NOW);
  if (library == NULL || chdir("/") != 0) return 1;
  const pid_t child = fork();
  ((void (*)(int))dlsym(library, "work"))(1000);
  if (child == 0) _exit(0);
  wait(NULL);
  PRINT_COUNT(plugin_tiny, 2000);
  return 0;
}
