/* Ends, in the way that argv[1] names, three calls deep and while another thread works. */
#include <pthread.h>
#include <signal.h>

#include "probe.h"

static volatile int is_working;

KEEP void tiny(void) { EFFECT(); }
KEEP void* worker(void* unused) {
  for (;; is_working = 1) {
    tiny();
    ALLOCATE(64);
  }
  return unused;
}

KEEP void overflow(int depth) {
  volatile char room[256];
  room[0] = 0;
  if (depth >= 0) overflow(depth + 1);
  room[1] = room[0];
}

/* It has no unwind table, so a sample in it cannot find the handler. */
void count_down(long rounds);
__asm__(".text\ncount_down: dec %rdi; jnz count_down; ret");

KEEP void handler(int number) {
  for (const long end = cpu_microseconds() + 10000; cpu_microseconds() < end;) count_down(200000);
  if (write(STDOUT_FILENO, "handled\n", 8) != 8) _exit(1);
  signal(number, SIG_DFL);
  raise(number);
}

static int* volatile nowhere;

KEEP void third(int argc, char** argv) {
  spin(20);
  if (MODE("exit")) exit(3);
  if (MODE("_exit")) _exit(3);
  if (MODE("quick_exit")) quick_exit(3);
  if (MODE("abort")) abort();
  if (MODE("null")) *nowhere = 1;
  if (MODE("overflow")) overflow(0);
  if (MODE("kill")) raise(SIGKILL);
  puts("ready");
  fflush(stdout);
  while (MODE("busy")) tiny();
  pause();
}
KEEP void second(int argc, char** argv) {
  third(argc, argv);
  EFFECT();
}

int main(int argc, char** argv) {
  if (argc > 2) {
    static char alternate[1 << 16];
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){alternate, 0, sizeof(alternate)}, NULL);
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  while (!is_working) usleep(100);
  second(argc, argv);
  return 0;
}
