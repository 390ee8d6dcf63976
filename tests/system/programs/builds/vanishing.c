/* Usage: vanishing LIBRARY OTHER. Deletes itself, and once its input has ended, puts OTHER in the
 * library's place. */
#include <dlfcn.h>

#include "probe.h"

KEEP void outlives_its_file(void) {
  puts("ready");
  fflush(stdout);
  getchar();
}

int main(int argc, char** argv) {
  void* library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL || unlink(argv[0]) != 0) return 1;
  outlives_its_file();
  return rename(argv[2], argv[1]);
}
