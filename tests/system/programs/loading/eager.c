/* A library whose constructor calls the module that loaded it, before that one's constructors. */
#include "probe.h"

void enrol(void);

__attribute__((constructor)) static void enrol_all(void) {
  for (int call = 0; call < 1000; ++call) enrol();
}
