/* In a static program, a resolver runs before there is thread-local storage. */
#include "probe.h"

KEEP static int chosen(void) { return 7; }
KEEP static int (*choose(void))(void) { return chosen; }
int indirect(void) __attribute__((ifunc("resolve")));
__attribute__((used)) int (*resolve(void))(void) { return choose(); }

int main(void) {
  printf("%d\n", indirect());
  PRINT_COUNT(chosen, 1);
  return 0;
}
