#include "record/signal_relay.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>

#include "record/detach.h"
#include "record/installation.h"
#include "record/witness.h"

namespace stint {
namespace {

// `timeout` and service managers signal their child first, and the others a moment later.
constexpr int kGroupFollowsWithinMs = 20;
// A witness that takes longer has been stopped.
constexpr int kLongestAnswerMs = 2000;
// Nothing tells when a program starts a group of its own.
constexpr timespec kLookAtGroup{0, 20'000'000};

bool asks_to_stop(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// Lets a blocked signal stop or end this process.
void suffer(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigset_t mask;
  const auto action = std::signal(signal, SIG_DFL);
  raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &only, &mask);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  std::signal(signal, action);
}

bool take_pending(const sigset_t& signals, siginfo_t& info) {
  const timespec at_once{};
  return sigtimedwait(&signals, &info, &at_once) > 0;
}

void pass_on(const siginfo_t& info, pid_t receiver) {
  if (info.si_code == SI_QUEUE && receiver > 0) {
    sigqueue(receiver, info.si_signo, info.si_value);
  } else {
    kill(receiver, info.si_signo);
  }
}

}  // namespace

SignalRelay::SignalRelay() {
  sigfillset(&relayed_);
  sigprocmask(SIG_BLOCK, &relayed_, &inherited_mask_);
  inherited_child_action_ = std::signal(SIGCHLD, SIG_DFL);  // If ignored, no status is kept.

  if (std::array<int, 2> ends{};
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    to_witness_ = above_standard_streams(Descriptor(ends[0]));
    witness_end_ = above_standard_streams(Descriptor(ends[1]));
  }
}

void SignalRelay::start_witness(const Words& command) const {
  if (!witness_end_) return;
  // With the program's words, so that `pkill -f` picks both or neither.
  Words words = {"signal-witness"};
  words.insert(words.end(), command.begin(), command.end());
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, witness_end_.get(), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDIN_FILENO + 1);
  pid_t witness = 0;
  posix_spawn(&witness, installed("lib/stint/signal-witness").c_str(), &actions, &attributes,
              argument_vector(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
}

void SignalRelay::restore() const {
  std::signal(SIGCHLD, inherited_child_action_);
  sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

int SignalRelay::wait_for(pid_t program) {
  program_ = program;
  int status = 0;
  for (;;) {
    if (waitpid(program, &status, WNOHANG | WUNTRACED) != 0) {
      if (!WIFSTOPPED(status)) break;
      // A shell watches the launcher. Whoever sends SIGSTOP will continue the program alone.
      if (WSTOPSIG(status) != SIGSTOP && !terminal_.follow(program)) suffer(WSTOPSIG(status));
      status = 0;
    }
    siginfo_t info{};
    if (sigtimedwait(&relayed_, &info, terminal_.exists() ? &kLookAtGroup : nullptr) > 0)
      relay(info);
    terminal_.follow(program);
  }
  const bool had_terminal = terminal_.take_back();
  has_program_ended_ = true;
  take_late_signals();
  // Otherwise a shell would go on with its loop. A parent on another terminal wants only a status.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT && (had_terminal || saw_ctrl_c_) &&
      getsid(getppid()) == getsid(0)) {
    std::atexit([] { suffer(SIGINT); });
  }
  return status;
}

void SignalRelay::take_late_signals() {
  for (siginfo_t info{}; take_pending(relayed_, info);) relay(info);
}

void SignalRelay::relay(const siginfo_t& info) {
  const int signal = info.si_signo;
  if (signal == SIGCHLD || info.si_pid == getpid()) return;
  saw_stop_ |= asks_to_stop(signal) && !is_ignored(signal);
  saw_ctrl_c_ |= signal == SIGINT && info.si_code == SI_KERNEL;
  const std::optional<bool> is_for_group = was_sent_to_group(info);
  if (info.si_pid == program_) {
    if (is_for_group == false && parent_ != 0 && getppid() == parent_) pass_on(info, parent_);
    return;
  }
  const bool is_from_terminal =
      info.si_code == SI_KERNEL &&
      (signal == SIGINT || signal == SIGQUIT || signal == SIGTSTP || signal == SIGWINCH);
  // In the launcher's place it would have led the group, and starting its own would change nothing.
  const bool has_left_its_group = getpgrp() == getpid() && getpgid(program_) != getpid();
  const bool was_for_job = is_for_group.value_or(is_from_terminal);
  if (has_program_ended_ || (was_for_job && !has_left_its_group)) return;
  pass_on(info, was_for_job && getpgid(program_) == program_ ? -program_ : program_);
}

// The kernel signals a group's newest members first, so the witness has it by now, if at all.
std::optional<bool> SignalRelay::was_sent_to_group(const siginfo_t& info) {
  // Real-time signals may come in a stream, which must not be held up.
  const bool may_follow = info.si_signo < SIGRTMIN && info.si_pid != program_;
  const std::optional<bool> answer = ask_witness(info, may_follow ? kGroupFollowsWithinMs : 0);
  if (answer == true && info.si_signo < SIGRTMIN) {
    // These do not queue, so what was one signal to the witness may be two here.
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, info.si_signo);
    for (siginfo_t again{}; take_pending(same, again);) ask_witness(again, 0);
  }
  return answer;
}

std::optional<bool> SignalRelay::ask_witness(const siginfo_t& info, int patience_ms) {
  const WitnessQuestion question{info.si_signo, info.si_pid, patience_ms};
  pollfd answered{to_witness_.get(), POLLIN, 0};
  bool answer = false;
  if (send(to_witness_.get(), &question, sizeof question, MSG_NOSIGNAL) > 0 &&
      poll(&answered, 1, kLongestAnswerMs) > 0 &&
      read(to_witness_.get(), &answer, sizeof answer) > 0) {
    return answer;
  }
  to_witness_ = {};
  return std::nullopt;
}

}  // namespace stint
