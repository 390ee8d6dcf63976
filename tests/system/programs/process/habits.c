/* Things that servers and tools do to their own process. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "probe.h"

KEEP void before(void) { EFFECT(); }
KEEP void after(void) { EFFECT(); }
KEEP void at_exit(void) {
  after();
  EFFECT();
}
__attribute__((constructor)) KEEP void constructor(void) { atexit(at_exit); }
__attribute__((destructor)) KEEP void destructor(void) { EFFECT(); }

/* Says who it is in the file `pid`, and works until `gate` exists. */
KEEP void daemon_work(const char* gate) {
  FILE* file = fopen("pid", "w");
  fprintf(file, "%d\n", getpid());
  fclose(file);
  for (int tries = 0; access(gate, F_OK) != 0 && tries < 3000; ++tries) usleep(10000);
  for (int call = 0; call < HOT_CALLS; ++call) ALLOCATE(10);
  unlink(gate);
}

HELPER void reuse_descriptor(void) {
  const int file = open("own-file", O_RDWR | O_CREAT | O_TRUNC, 0600);
  spin(20);
  after();
  printf("descriptor %d holds %ld bytes\n", file, (long)lseek(file, 0, SEEK_END));
}

int main(int argc, char** argv) {
  before();
  if (MODE("close_range")) close_range(3, ~0U, 0);
  for (int file = 3; MODE("close") && file < 1024; ++file) close(file);
  if (MODE("close_range") || MODE("close")) reuse_descriptor();
  if (MODE("lock") && mlockall(MCL_CURRENT | MCL_FUTURE) != 0) puts("not locked");
  while (MODE("reap") && wait(NULL) > 0) EFFECT();
  if (MODE("exec")) execl(argv[0], argv[0], "second", NULL);
  if (MODE("exec-other")) execv(argv[2], argv + 2);
  if (MODE("failed-exec")) execl("/nonexistent", "nothing", NULL);
  if (MODE("bare-exec")) execle(argv[0], argv[0], "second", NULL, (char*[]){NULL});
  if (MODE("daemon")) {
    if (daemon(1, 0) != 0 || fork() != 0) _exit(0);
    daemon_work(argv[2]);
  }
  return 0;
}
