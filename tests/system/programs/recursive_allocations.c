// Allocates argv[1] blocks at each of 20 levels of a recursion, through a helper.
#include <stdlib.h>

static void* volatile block;
static volatile int levels_done;

__attribute__((noinline)) void helper(int count) {
  for (int i = 0; i < count; ++i) free(block = malloc(100));
}

__attribute__((noinline)) void descend(int levels, int count) {
  helper(count);
  if (levels > 1) descend(levels - 1, count);
  ++levels_done;
}

int main(int argc, char** argv) {
  if (argc == 2) descend(20, (int)strtol(argv[1], NULL, 10));
  return levels_done == 20 ? 0 : 1;
}
