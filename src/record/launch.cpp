#include "record/launch.h"

#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "format/stub_abi.h"
#include "record/collector.h"
#include "record/output_names.h"
#include "record/session.h"
#include "record/waiting/wait_observer.h"
#include "store/raw_names.h"
#include "support/error.h"
#include "support/text.h"
#include "symbols/elf_file.h"

namespace stint {
namespace {

// Holds back the signals that are meant for the program, until they can be passed on.
class SignalRelay {
 public:
  SignalRelay() {
    sigemptyset(&relayed_);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD,
                             SIGABRT, SIGWINCH, SIGPWR, SIGXCPU, SIGVTALRM, SIGPROF}) {
      sigaddset(&relayed_, signal);
    }
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&relayed_, signal);
    sigprocmask(SIG_BLOCK, &relayed_, &inherited_mask_);
    inherited_child_action_ = std::signal(SIGCHLD, SIG_DFL);  // If ignored, no status is kept.
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { restore(); }

  void restore() const {
    std::signal(SIGCHLD, inherited_child_action_);
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
  }

  bool saw_stop() const { return saw_stop_; }

  int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t info{};
      const int signal = sigwaitinfo(&relayed_, &info);
      saw_stop_ |= signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
      // What the terminal sends reaches the program too, as does what the program sends its group.
      const bool has_reached_child = (info.si_code == SI_KERNEL && signal != SIGALRM &&
                                      !(signal == SIGHUP && getsid(0) == getpid())) ||
                                     info.si_pid == child;
      if (signal > 0 && signal != SIGCHLD && !has_reached_child) kill(child, signal);
    }
    return status;
  }

 private:
  sigset_t relayed_{};
  sigset_t inherited_mask_{};
  void (*inherited_child_action_)(int);
  bool saw_stop_ = false;
};

void check_before_running(const std::string& executable, const RecordOptions& options) {
  if (options.output) check_writable(*options.output);
  if (std::error_code absent;
      std::filesystem::equivalent(executable, options.output.value_or(""), absent)) {
    throw Error("{}: the recording would replace the program", printable(executable));
  }
  const auto file = options.heap && executable.find('/') != std::string::npos
                        ? ElfFile::open(executable)
                        : nullptr;
  if (file && file->section(kLinkedRuntimeSection) != nullptr) {
    throw Error("{}: --heap cannot record a static program; link it dynamically, or drop --heap",
                printable(executable));
  }
}

// Returns only on failure.
int start_program(Session& session, const std::string& executable, const RecordOptions& options) {
  int status = kRecorderFailed;
  try {
    start_collector(session, options);
    session.export_to_environment();
    session.header().start = session.now();
    status = become(executable, options.command);
  } catch (const std::exception& error) {
    fmt::print(stderr, "stint: {}\n", error.what());
  }
  session.header().outcome = raw::Outcome::not_started;
  return status;
}

}  // namespace

ChildEnd record_child(const RecordOptions& options) {
  check_before_running(options.command.front(), options);
  SignalRelay signals;
  Session session(options);
  raw::Session& header = session.header();
  header.has_launcher = true;

  const pid_t child = fork();
  if (child == 0) {
    signals.restore();
    _exit(start_program(session, options.command.front(), options));
  }
  session.release_lock();
  if (child < 0) {
    session.remove();
    throw errno_error(options.command.front(), "start");
  }

  // The collector is no ancestor of the program, so it may not be allowed to look.
  std::optional<WaitObserver> observer(std::in_place, session.folder(), header);
  const int status = signals.wait_for(child);
  observer.reset();
  header.killing_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  auto expected = raw::Outcome::running;
  std::atomic_ref(header.outcome).compare_exchange_strong(expected, raw::Outcome::ended);
  wait_for_collector(session.folder());

  if (header.outcome == raw::Outcome::not_started) session.remove();
  if (header.killing_signal != 0) return {128 + header.killing_signal, true};
  const bool has_failed = WEXITSTATUS(status) == 0 && header.outcome == raw::Outcome::ended;
  return {has_failed ? kRecorderFailed : WEXITSTATUS(status), signals.saw_stop()};
}

int record_in_place(const std::string& executable, const RecordOptions& options) {
  try {
    check_before_running(executable, options);
    Session session(options);
    const int status = start_program(session, executable, options);
    if (status != kRecorderFailed) return status;
  } catch (const std::exception& error) {
    fmt::print(stderr, "stint: {}; running without recording\n", error.what());
  }
  return run_unrecorded(executable, options.command);
}

int run_unrecorded(const std::string& executable, const Words& command) {
  setenv(abi::kSessionVariable, "none", 1);  // Or the program would ask again.
  return become(executable, command);
}

}  // namespace stint
