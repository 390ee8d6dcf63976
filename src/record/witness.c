/* Stays in the program's process group with every signal blocked, and so can tell the launcher
   whether a signal was sent to more than the launcher. It is a program of its own so that nothing
   which picks stint by its name, command line or file picks it too. */
#include "record/witness.h"

#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

int main(void) {
  struct WitnessQuestion question;
  while (read(STDIN_FILENO, &question, sizeof question) == sizeof question) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, question.signal);
    const struct timespec patience = {0, question.patience_ms * 1000000L};
    siginfo_t info;
    const bool has_come =
        sigtimedwait(&wanted, &info, &patience) > 0 && info.si_pid == question.sender;
    if (write(STDIN_FILENO, &has_come, sizeof has_come) < 0) break;
  }
  return 0;
}
