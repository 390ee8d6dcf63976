#include "record/terminal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "record/detach.h"

namespace stint {

JobTerminal::JobTerminal() {
  // The rest of a pipeline, such as a pager, stays in the job's group and may need the terminal.
  struct stat output {};
  if (getpgrp() != getpid() || (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)))
    return;
  terminal_ = above_standard_streams(Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC)));
}

bool JobTerminal::follow(pid_t program) {
  if (!terminal_ || getpgid(program) != program || tcgetpgrp(terminal_.get()) != getpid() ||
      tcsetpgrp(terminal_.get(), program) != 0) {
    return false;
  }
  lent_to_ = program;
  kill(-program, SIGCONT);  // Whoever used the terminal meanwhile was stopped.
  return true;
}

bool JobTerminal::take_back() {
  const pid_t borrower = std::exchange(lent_to_, 0);
  return borrower != 0 && tcgetpgrp(terminal_.get()) == borrower &&
         tcsetpgrp(terminal_.get(), getpid()) == 0;
}

}  // namespace stint
