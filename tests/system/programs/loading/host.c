/* Loads, calls and unloads each library that it is given. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "probe.h"

/* A tail call, so that the loader searches on behalf of whoever this returns to. */
KEEP static void* load(const char* path) { return dlopen(path, RTLD_NOW); }

int main(int argc, char** argv) {
  void* previous = NULL;
  for (int index = 1; index < argc; ++index) {
    void* plugin = load(argv[index]);
    if (plugin == NULL) return puts(dlerror());
    void* work = dlsym(plugin, "work");
    if (index == argc - 1 && chdir("/") != 0) return 1;
    ((void (*)(int))work)(index * HOT_CALLS);
    fprintf(stderr, "%s address\n", work == previous ? "same" : "new");
    previous = work;
    dlclose(plugin);
    printf("unloaded: %d\n", dlopen(argv[index], RTLD_NOW | RTLD_NOLOAD) == NULL);
  }
  return 0;
}
