#include "record/collector.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <optional>
#include <set>
#include <thread>

#include "record/control/attendant.h"
#include "record/file_keeper.h"
#include "record/heap_collector.h"
#include "record/live_images.h"
#include "record/output_names.h"
#include "record/timeline/timeline_collector.h"
#include "record/waiting/wait_observer.h"
#include "store/growing_image.h"
#include "store/profile_file.h"
#include "store/raw_recording.h"
#include "store/raw_warnings.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookInterval = 4ms;
constexpr auto kLauncherPatience = 500ms;
constexpr auto kDescendantInterval = 50ms;

void discard_output_to(int descriptor) {
  const int nothing = open("/dev/null", O_RDWR);
  if (nothing == descriptor) return;
  dup2(nothing, descriptor);
  close(nothing);
}

class Collector {
 public:
  Collector(Session& session, const RecordOptions& options, pid_t launcher)
      : session_(session), options_(options), launcher_(launcher), images_(session.folder()) {}

  void run() {
    if (options_.heap) heap_.emplace(session_);
    if (header().timeline != raw::TimelineMode::off) timeline_.emplace(session_, spool_folder());
    attendant_.emplace(session_, options_, [this](const Snapshot& snapshot) { save(snapshot); });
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
    if (!has_descendants) attendant_->stop();
    std::optional<Finished> finished = finish();
    if (!has_descendants) session_.remove();
    header().outcome = raw::Outcome::collected;
    if (options_.on_finished)
      options_.on_finished(finished->profile, {written_.begin(), written_.end()});
    discard_output_to(STDERR_FILENO);
    session_.release_lock();
    if (!has_descendants) return;
    finished.reset();

    // A daemon's work goes into the same file when it ends.
    wait_for_descendants();
    attendant_->stop();
    finish();
  }

 private:
  raw::Session& header() const { return session_.header(); }

  void wait_for_program() {
    std::optional<WaitObserver> observer;
    if (launcher_ == 0) observer.emplace(session_.folder(), header());
    const Descriptor program(static_cast<int>(syscall(SYS_pidfd_open, header().pid, 0)));
    pollfd exited{program.get(), POLLIN, 0};
    if (launcher_ != 0) {
      while (program && poll(&exited, 1, -1) <= 0) {
      }
    } else {
      // Without a launcher, a program that exits waits for the file first.
      ExitWatch watch(session_.folder(), header().pid);
      while (program && poll(&exited, 1, kLookInterval.count()) <= 0 && !watch.has_reached_exit()) {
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

  // Beside the output, as the temporary folder is often in memory.
  std::filesystem::path spool_folder() const {
    const std::string output = options_.output.value_or("");
    if (!options_.output || std::filesystem::is_other(output))
      return std::filesystem::temp_directory_path();
    return std::filesystem::absolute(output.empty() ? "file"
                                                    : name_for_process(output, header().pid))
        .parent_path();
  }

  // The recording at one moment.
  struct Reading {
    std::optional<TimelineCollector::Capture> events;
    RawRecording recording;
  };

  // Freeing the tables of names takes long, so they stay until the user has stopped waiting.
  struct Finished {
    Profile profile;
    std::optional<Reading> source;
  };

  void with_reading(const std::function<void(Reading&)>& use) {
    std::optional<TimelineCollector::Capture> events;
    if (timeline_) events = timeline_->capture();
    const auto use_with = [&](RawHeaps* heaps) {
      Reading reading{std::move(events), RawRecording(session_.folder(), heaps)};
      use(reading);
    };
    if (!heap_) return use_with(nullptr);
    heap_->with_heaps([&](RawHeaps& heaps) { use_with(&heaps); });
  }

  Profile read(Reading& reading, std::optional<int> pid = std::nullopt) const {
    Profile profile = reading.recording.read(pid);
    if (options_.filter) options_.filter(profile);
    if (reading.events) {
      add_warning(profile.warnings, "lost_events", reading.events->spooled.lost_words, kLostEvents);
    }
    return profile;
  }

  void write(const Profile& profile, Reading& reading, const std::string& path,
             std::optional<int> pid = std::nullopt) {
    OutputFile file(path);
    ChunkWriter chunks(file);
    write_profile(profile, chunks, [&] {
      if (reading.events)
        timeline_->write(*reading.events, *reading.recording.timeline(), pid, chunks);
    });
    file.commit();
  }

  void save(const Snapshot& snapshot) {
    const raw::Ticks time = session_.now();
    with_reading([&](Reading& reading) {
      refresh_observed_waits(header());
      reading.recording.take_as_snapshot(time);
      Profile profile = read(reading);
      if (snapshot.cause) profile.warnings.insert(profile.warnings.begin(), *snapshot.cause);
      snapshot.on_captured();
      write(profile, reading, snapshot.path);
    });
  }

  // The figures are worth more than the events, so they do not fail with them.
  void write_final(Profile& profile, Reading& reading, const std::string& path,
                   std::optional<int> pid = std::nullopt) {
    attendant_->add_warnings(profile.warnings);
    try {
      write(profile, reading, path, pid);
    } catch (const Error&) {
      if (!reading.events) throw;
      add_warning(profile.warnings, "lost_events", timeline_->give_up(*reading.events),
                  kLostEvents);
      write(profile, reading, path, pid);
    }
    written_.insert(path);
  }

  void write_outputs(Profile& profile, Reading& reading, const std::string& output) {
    if (is_per_process(output)) {
      for (const int pid : reading.recording.pids()) {
        Profile part = read(reading, pid);
        write_final(part, reading, name_for_process(output, pid), pid);
      }
    } else if (!output.empty()) {
      write_final(profile, reading, output);
    } else {
      write_final(profile, reading,
                  written_.empty() ? claim_new_name(options_.command.front()) : *written_.begin());
    }
  }

  Finished finish() {
    const Progress progress("saving");
    Finished finished;
    with_reading([&](Reading& reading) {
      finished.profile = read(reading);
      if (options_.output) write_outputs(finished.profile, reading, *options_.output);
      finished.source.emplace(std::move(reading));
    });
    return finished;
  }

  Session& session_;
  const RecordOptions& options_;
  pid_t launcher_;
  LiveImages images_;
  FileKeeper file_keeper_{session_.folder()};
  std::optional<HeapCollector> heap_;
  std::set<std::string> written_;
  std::optional<TimelineCollector> timeline_;
  std::optional<Attendant> attendant_;
};

// Readers of the program's pipes wait for every writer, and this process must not be one.
void let_go_of_inherited_state(const Session& session) {
  setsid();
  discard_output_to(STDIN_FILENO);
  discard_output_to(STDOUT_FILENO);
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) discard_output_to(STDERR_FILENO);
  const auto lock = static_cast<unsigned>(session.lock_descriptor());
  close_range(STDERR_FILENO + 1, lock - 1, 0);
  close_range(lock + 1, ~0U, 0);
  // A service manager signals every process of a unit; the collector ends when the program does.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

[[noreturn]] void collect(Session& session, const RecordOptions& options, pid_t launcher) {
  let_go_of_inherited_state(session);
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

void start_collector(Session& session, const RecordOptions& options) {
  const pid_t launcher = session.header().has_launcher ? getppid() : 0;
  session.header().pid = getpid();
  // An orphan would come back to a program that reaps them, and that may wait for all its children.
  // So there the process in between stays, as a child with no exit signal, which wait() ignores.
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  const bool reaps_orphans = is_subreaper != 0 || getpid() == 1;
  const auto between =
      reaps_orphans ? static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0)) : fork();
  if (between == 0) {
    const pid_t collector = fork();
    if (collector == 0) collect(session, options, launcher);
    session.header().collector = std::max(collector, 0);
    close_range(0, ~0U, 0);
    if (reaps_orphans) wait(nullptr);
    _exit(0);
  }
  while (between > 0 && (!reaps_orphans || current_value(session.header().collector) == 0) &&
         waitpid(between, nullptr, __WALL | (reaps_orphans ? WNOHANG : 0)) == 0) {
    std::this_thread::sleep_for(50us);
  }
  if (session.header().collector == 0) throw errno_error("the collector", "start");
  // With no launcher to observe this process's waits, Yama must be told that the collector may.
  if (launcher == 0) prctl(PR_SET_PTRACER, session.header().collector);
}

}  // namespace stint
