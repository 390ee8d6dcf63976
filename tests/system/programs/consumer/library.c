#include <stint.h>

__attribute__((noinline)) int square(int side) {
  STINT_SCOPE("in library");
  return side * side;
}
