/* A program or a plugin that eager.c calls. */
#include "probe.h"

KEEP void enrol(void) { EFFECT(); }

void work(int unused) { (void)unused; }

int main(void) {
  enrol();
  return 0;
}
