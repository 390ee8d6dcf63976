/* Makes as many calls of `leaf` as its input says, and exits with the status in its argument. */
#include <stdio.h>
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) void leaf(void) {
  void* volatile block = malloc(1);
  free(block);
}
__attribute__((noinline)) void steady(void) { --sink; }

int main(int argc, char** argv) {
  long calls = 0;
  if (scanf("%ld", &calls) != 1) calls = 0;
  while (calls-- > 0) leaf();
  steady();
  return argc > 1 ? atoi(argv[1]) : 0;
}
