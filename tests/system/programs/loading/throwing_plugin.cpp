#include "probe.h"

KEEP static void fail(int code) { throw code; }

extern "C" KEEP void work(int code) {
  try {
    fail(code);
  } catch (int caught) {
    printf("caught %d\n", caught);
  }
}
