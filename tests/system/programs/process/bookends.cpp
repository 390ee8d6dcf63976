// A library that works before main and after it.
#include <stint.h>

#include "probe.h"

static void* volatile until_exit_handler;

KEEP void release(void* block) {
  STINT_SCOPE("late");
  free(block);
}
KEEP void exit_handler() { release(until_exit_handler); }

struct Global {
  KEEP Global() {
    STINT_SCOPE("early");
    block = malloc(1000);
    until_exit_handler = malloc(234);
    atexit(exit_handler);
  }
  KEEP ~Global() { release(block); }
  void* volatile block;
};
static const Global global;
