/* A library whose constructor takes long enough to be sampled. */
#include "probe.h"

void* volatile table;

__attribute__((constructor)) static void fill_table(void) {
  table = malloc(4321);
  spin(60);
}
