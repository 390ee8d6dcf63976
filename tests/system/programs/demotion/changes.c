/* Functions that are tiny in most of their calls, but not in all. */
#include <pthread.h>
#include <sys/prctl.h>

#include "probe.h"

enum Job { quick, nap, recurse, compute };

static volatile int has_started;

KEEP void shifty(enum Job job) {
  if (job == nap || job == recurse) has_started = 1;
  if (job == recurse) {
    for (int call = 0; call < HOT_CALLS; ++call) shifty(quick);
  }
  if (job == nap || job == recurse) usleep(60000);
  if (job == compute) spin(50);
  EFFECT();
}
KEEP void* sleeper(void* unused) {
  shifty(nap);
  spin(20);
  return unused;
}
KEEP void neighbour(void) { EFFECT(); }
KEEP void warm_up(void) {
  for (int call = 0; call < HOT_CALLS; ++call) {
    shifty(quick);
    neighbour();
  }
}

int main(int argc, char** argv) {
  enum { kSetMdwe = 65, kRefuseExecGain = 1 };
  if (MODE("recursion")) {
    shifty(recurse);
    spin(20);
  } else if (MODE("thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, sleeper, NULL);
    while (!has_started) usleep(100);
    warm_up();
    pthread_join(thread, NULL);
  } else if (MODE("slow")) {
    warm_up();
    for (int call = 0; call < 4; ++call) shifty(compute);
  } else if (MODE("blocks")) {
    warm_up();
    shifty(nap);
    neighbour();
  } else {
    if (argc > 1 && prctl(kSetMdwe, kRefuseExecGain, 0, 0, 0) != 0) puts("unsupported");
    if (MODE("locked-from-start")) execl(argv[0], argv[0], NULL);
    warm_up();
  }
  return 0;
}
