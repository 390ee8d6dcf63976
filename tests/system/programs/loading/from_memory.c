/* Loads a library from a file that has no name, and stays until it is told to go. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "probe.h"

int main(int argc, char** argv) {
  const int memory = memfd_create("plugin", 0);
  if (argc < 2 || sendfile(memory, open(argv[1], O_RDONLY), NULL, 1 << 30) <= 0) return 1;
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
  ((void (*)(int))dlsym(dlopen(path, RTLD_NOW), "work"))(HOT_CALLS);
  puts("ready");
  fflush(stdout);
  getchar();
  return 0;
}
