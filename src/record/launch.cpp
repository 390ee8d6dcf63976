#include "record/launch.h"

#include <sys/wait.h>

#include <atomic>
#include <cstdlib>
#include <optional>

#include "format/stub_abi.h"
#include "record/collector.h"
#include "record/detach.h"
#include "record/output_names.h"
#include "record/session.h"
#include "record/signal_relay.h"
#include "record/waiting/wait_observer.h"
#include "store/raw_names.h"
#include "support/error.h"
#include "support/text.h"
#include "symbols/elf_file.h"

namespace stint {
namespace {

void check_before_running(const std::string& executable, const RecordOptions& options) {
  if (options.output) check_destination(*options.output, executable);
  const auto file = options.heap && executable.find('/') != std::string::npos
                        ? ElfFile::open(executable)
                        : nullptr;
  if (file && file->section(kLinkedRuntimeSection) != nullptr) {
    throw Error("{}: --heap cannot record a static program; link it dynamically, or drop --heap",
                printable(executable));
  }
}

// Returns only on failure. Without a launcher there is no relay.
int start_program(Session& session, const std::string& executable, const RecordOptions& options,
                  const SignalRelay* relay) {
  int status = kRecorderFailed;
  try {
    start_collector(session, options, [&] {
      if (relay != nullptr) relay->start_witness(options.command);
    });
    session.export_to_environment();
    if (relay != nullptr) relay->restore();
    session.header().start = session.now();
    status = become(executable, options.command);
  } catch (const std::exception& error) {
    fmt::print(stderr, "stint: {}\n", error.what());
  }
  session.header().outcome = raw::Outcome::not_started;
  return status;
}

}  // namespace

ChildEnd record_child(const RecordOptions& options, LaterRuns later_runs) {
  check_before_running(options.command.front(), options);
  SignalRelay signals;
  Session session(options);
  raw::Session& header = session.header();
  header.has_launcher = true;

  const pid_t child = fork();
  if (child == 0) _exit(start_program(session, options.command.front(), options, &signals));
  session.release_lock();
  signals.release_witness_end();
  if (child < 0) {
    session.remove();
    throw errno_error(options.command.front(), "start");
  }

  if (later_runs == LaterRuns::none) let_go_of_descriptors(signals.descriptors());

  // The collector is no ancestor of the program, so it may not be allowed to look.
  std::optional<WaitObserver> observer(std::in_place, session.folder(), header);
  const int status = signals.wait_for(child);
  observer.reset();
  header.killing_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  auto expected = raw::Outcome::running;
  std::atomic_ref(header.outcome).compare_exchange_strong(expected, raw::Outcome::ended);
  wait_for_collector(session.folder());
  signals.take_late_signals();

  if (header.outcome == raw::Outcome::not_started) session.remove();
  if (header.killing_signal != 0) return {128 + header.killing_signal, true};
  const bool has_failed = WEXITSTATUS(status) == 0 && header.outcome == raw::Outcome::ended;
  return {has_failed ? kRecorderFailed : WEXITSTATUS(status), signals.saw_stop()};
}

int record_in_place(const std::string& executable, const RecordOptions& options) {
  try {
    check_before_running(executable, options);
    Session session(options);
    const int status = start_program(session, executable, options, nullptr);
    if (session.header().collector == 0) session.remove();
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
