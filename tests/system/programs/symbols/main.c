/* Has a static function with a namesake in other.c, and two functions with the same code. */
#include <stdlib.h>

void other(void);
volatile int sink;

__attribute__((noinline)) static void helper(int unused, int amount) {
  (void)unused;
  if (sink < 0) abort();
  sink += amount;
}

__attribute__((noinline)) void twin_b(void) { sink ^= 5; }
__attribute__((noinline)) void twin_a(void) { sink ^= 5; }

int main(void) {
  for (int call = 0; call < 3; ++call) helper(call, 2);
  other();
  twin_a();
  twin_b();
  return 0;
}
