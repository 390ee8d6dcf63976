#include "record/collector.h"

#include <sys/prctl.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "record/control/attendant.h"
#include "record/detach.h"
#include "record/file_keeper.h"
#include "record/live_images.h"
#include "record/recording_writer.h"
#include "record/waiting/wait_observer.h"
#include "store/growing_image.h"
#include "store/raw_image.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookInterval = 4ms;
constexpr auto kLauncherPatience = 500ms;
constexpr auto kDescendantInterval = 50ms;

class Collector {
 public:
  Collector(Session& session, const RecordOptions& options, pid_t launcher)
      : session_(session), options_(options), launcher_(launcher), images_(session.folder()) {}

  void run() {
    wait_for_program();
    if (current_value(header().outcome) == raw::Outcome::not_started) return session_.remove();

    if (image_files(session_.folder()).empty()) {
      session_.remove();
      header().outcome = raw::Outcome::collected;
      throw Error(
          "{}: nothing was recorded, as the runtime could not be loaded: the program is static, "
          "setuid or for another processor; link it dynamically{} and run it without setuid",
          printable(options_.command.front()), options_.heap ? "" : " or with stint cc,");
    }

    const bool has_descendants = images_.any_running_except(header().pid);
    if (!has_descendants) attendant_.stop();
    std::optional finished = writer_.finish(attendant_);
    if (!has_descendants) session_.remove();
    header().outcome = raw::Outcome::collected;
    if (options_.on_finished) options_.on_finished(finished->profile, writer_.written());
    discard_output_to(STDERR_FILENO);
    session_.release_lock();
    if (!has_descendants) return;
    finished.reset();

    // A daemon's work goes into the same file when it ends.
    wait_for_descendants();
    attendant_.stop();
    writer_.finish(attendant_);
  }

 private:
  raw::Session& header() const { return session_.header(); }

  void wait_for_program() {
    std::optional<WaitObserver> observer;
    if (launcher_ == 0) observer.emplace(session_.folder(), header());
    const ProcessWatch program(header().pid);
    if (launcher_ != 0) {
      while (!program.ends_within(ProcessWatch::kForever)) {
      }
    } else {
      // Without a launcher, a program that exits waits for the file first.
      ExitWatch watch(session_.folder(), header().pid);
      while (!program.ends_within(kLookInterval) && !watch.has_reached_exit()) {
      }
    }
    header().end = session_.now();

    // Only the launcher can learn the program's status.
    const auto deadline = std::chrono::steady_clock::now() + kLauncherPatience;
    while (launcher_ != 0 && current_value(header().outcome) == raw::Outcome::running &&
           is_running(launcher_) && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(50us);
    }
  }

  void wait_for_descendants() {
    const WaitObserver observer(session_.folder(), header());
    while (images_.any_running_except(0)) std::this_thread::sleep_for(kDescendantInterval);
  }

  Session& session_;
  const RecordOptions& options_;
  pid_t launcher_;
  LiveImages images_;
  FileKeeper file_keeper_{session_.folder()};
  RecordingWriter writer_{session_, options_};
  Attendant attendant_{session_, options_,
                       [this](const Snapshot& snapshot) { writer_.save(snapshot); }};
};

[[noreturn]] void collect(Session& session, const RecordOptions& options, pid_t launcher) {
  setsid();
  let_go_of_descriptors({session.lock_descriptor()});
  // A service manager signals every process of a unit; the collector ends when the program does.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    Collector(session, options, launcher).run();
    session.remove();  // Its threads may have added files until they were stopped.
  } catch (const std::exception& error) {
    const bool is_kept = std::filesystem::exists(session.folder());
    fmt::print(stderr, "stint: {}{}\n", error.what(),
               is_kept ? "; the raw recording is kept in " + session.folder().string() : "");
  }
  _exit(0);
}

}  // namespace

void start_collector(Session& session, const RecordOptions& options,
                     const std::function<void()>& start_others) {
  raw::Session& header = session.header();
  const pid_t launcher = header.has_launcher ? getppid() : 0;
  header.pid = getpid();
  const auto start = [&] {
    start_others();
    const pid_t collector = fork();
    if (collector == 0) collect(session, options, launcher);
    return std::max(collector, 0);
  };
  start_orphans(start, header.collector);
  if (header.collector == 0) throw errno_error("the collector", "start");
  // With no launcher to observe this process's waits, Yama must be told that the collector may.
  if (launcher == 0) prctl(PR_SET_PTRACER, header.collector);
}

}  // namespace stint
