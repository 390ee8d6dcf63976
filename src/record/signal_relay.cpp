#include "record/signal_relay.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "record/detach.h"
#include "record/installation.h"
#include "record/witness.h"

namespace stint {
namespace {

// `timeout` and service managers signal their child first, and the others a moment later.
constexpr int kGroupFollowsWithinMs = 20;
// A witness that takes longer has been stopped.
constexpr int kLongestAnswerMs = 2000;

bool asks_to_stop(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

bool take_pending(const sigset_t& signals, siginfo_t& info) {
  const timespec at_once{};
  return sigtimedwait(&signals, &info, &at_once) > 0;
}

void pass_on(const siginfo_t& info, pid_t receiver) {
  if (info.si_code == SI_QUEUE) {
    sigqueue(receiver, info.si_signo, info.si_value);
  } else {
    kill(receiver, info.si_signo);
  }
}

}  // namespace

SignalRelay::SignalRelay() {
  sigemptyset(&relayed_);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD,
                           SIGABRT, SIGWINCH, SIGPWR, SIGXCPU, SIGVTALRM, SIGPROF}) {
    sigaddset(&relayed_, signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&relayed_, signal);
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
              argument_vector(words).data(), argument_vector({}).data());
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
  while (waitpid(program, &status, WNOHANG) == 0) {
    if (siginfo_t info{}; sigwaitinfo(&relayed_, &info) > 0) relay(info);
  }
  has_program_ended_ = true;
  take_late_signals();
  return status;
}

void SignalRelay::take_late_signals() {
  for (siginfo_t info{}; take_pending(relayed_, info);) relay(info);
}

void SignalRelay::relay(const siginfo_t& info) {
  const int signal = info.si_signo;
  if (signal == SIGCHLD) return;
  saw_stop_ |= asks_to_stop(signal);
  const std::optional<bool> is_for_group = was_sent_to_group(info);
  if (info.si_pid == program_) {
    if (is_for_group == false && parent_ != 0 && getppid() == parent_) pass_on(info, parent_);
    return;
  }
  const bool is_from_terminal =
      info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT || signal == SIGWINCH);
  // In the launcher's place it would have led the group, and starting its own would change nothing.
  const bool has_left_its_group = getpgrp() == getpid() && getpgid(program_) != getpid();
  const bool has_arrived = is_for_group.value_or(is_from_terminal) && !has_left_its_group;
  if (!has_arrived && !has_program_ended_) pass_on(info, program_);
}

// The kernel signals a group's newest members first, so the witness has it by now, if at all.
std::optional<bool> SignalRelay::was_sent_to_group(const siginfo_t& info) {
  const std::optional<bool> answer =
      ask_witness(info, asks_to_stop(info.si_signo) ? kGroupFollowsWithinMs : 0);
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
