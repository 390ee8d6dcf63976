/* Calls libc while the program is being relocated, before any library's constructor. */
#include <sys/syscall.h>

#include "probe.h"

KEEP static int answer(void) { return 42; }
__attribute__((used)) static int (*choose(void))(void) {
  return syscall(SYS_getpid) > 0 ? answer : NULL;
}
int chosen(void) __attribute__((ifunc("choose")));

int main(void) { return printf("%d\n", chosen()) < 0; }
