/* Prints the number of each signal that it gets, until SIGRTMIN + 2. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "own-group") == 0) setpgid(0, 0);
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGTERM);
  sigaddset(&wanted, SIGUSR1);
  sigaddset(&wanted, SIGIO);
  sigaddset(&wanted, SIGRTMIN);
  sigaddset(&wanted, SIGRTMIN + 1);
  sigaddset(&wanted, SIGRTMIN + 2);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  setlinebuf(stdout);
  puts("ready");
  alarm(60);
  for (int signal = 0; sigwait(&wanted, &signal) == 0 && signal != SIGRTMIN + 2;)
    printf("%d\n", signal);
  return 0;
}
