/* Does nothing, so any time reported for these scopes is the profiler's own. */
#include <stint.h>

int main(void) {
  for (int i = 0; i < 100; ++i) {
    STINT_SCOPE("outer");
    for (int j = 0; j < 100; ++j) {
      STINT_SCOPE("middle");
      for (int k = 0; k < 1000; ++k) {
        STINT_SCOPE("empty");
      }
    }
  }
  return 0;
}
