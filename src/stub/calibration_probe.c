/* The program that `stint calibrate` records. */
#include <stint.h>

int main(void) {
  enum { kScopes = 2000000 };
  STINT_SCOPE("loop");
  for (int scope = 0; scope < kScopes; ++scope) {
    STINT_SCOPE("empty");
  }
  return 0;
}
