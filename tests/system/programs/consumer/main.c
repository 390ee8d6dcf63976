#include <stdio.h>
#include <stint.h>

int square(int side);

int main(void) {
  STINT_SCOPE("in program");
  int sum = 0;
  for (int side = 0; side < 7; ++side) sum += square(side);
  printf("%d\n", sum);
  return 0;
}
