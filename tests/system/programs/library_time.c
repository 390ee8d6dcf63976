// Nearly all of its time goes to libc, where only samples can see it.
#include <stdio.h>
#include <time.h>

int main(void) {
  char text[64];
  while (clock() < CLOCKS_PER_SEC / 5) {
    for (int step = 0; step < 10000; ++step) snprintf(text, sizeof text, "%f", step / 7.0);
  }
  return 0;
}
