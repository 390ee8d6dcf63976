#include "record/waiting/wait_observer.h"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <random>

#include "record/chore.h"
#include "record/waiting/image_observer.h"
#include "store/new_images.h"

namespace stint {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

// Spaces the rounds so that they take a small share of one processor.
class Pacer {
 public:
  std::chrono::nanoseconds next_pause() {
    const std::chrono::nanoseconds used = thread_cpu_time();
    const auto now = SteadyClock::now();
    paid_until_ = std::max(paid_until_, now - kSavedUp) + (used - used_) * kWallPerCpu;
    used_ = used;
    // Jitter keeps the looks out of step with a program that waits in a rhythm.
    const auto pause = std::max<std::chrono::nanoseconds>(kUsualPause, paid_until_ - now);
    return pause * std::uniform_int_distribution(500, 1500)(random_) / 1000;
  }

 private:
  static constexpr auto kUsualPause = 3ms;
  static constexpr int kWallPerCpu = 66;
  // Lets a burst, such as copying a large module's tables, pass without a blind spell after it.
  static constexpr auto kSavedUp = 1s;

  SteadyClock::time_point paid_until_;
  std::chrono::nanoseconds used_{};
  std::minstd_rand random_;
};

// The session's images that are still running.
class ObservedImages {
 public:
  ObservedImages(std::filesystem::path folder, const raw::Session& session)
      : new_images_(std::move(folder)), session_(session) {}

  void look() {
    if (rounds_until_scan_-- == 0) scan();
    turns_.start_round();
    for (auto& [start, image] : images_) image.look(turns_);
  }

  void save() {
    for (auto& [start, image] : images_) image.save();
  }

 private:
  static constexpr std::size_t kFilesScannedPerRound = 32;

  void scan() {
    for (const std::filesystem::path& file : new_images_.take()) {
      ++files_;
      if (const auto key = pid_and_start_of(file)) images_.try_emplace(*key, file, session_);
    }
    rounds_until_scan_ = files_ / kFilesScannedPerRound;

    for (auto image = images_.begin(); image != images_.end();) {
      const auto next = std::next(image);
      const int pid = image->first.first;
      const bool called_exec = next != images_.end() && next->first.first == pid;
      // Not has_ended(): the collector would take this process's trial of the lock for a program.
      if (called_exec || kill(pid, 0) != 0) {
        image->second.save();
        images_.erase(image);
      }
      image = next;
    }
  }

  NewImages new_images_;
  const raw::Session& session_;
  std::size_t files_ = 0;
  std::map<std::pair<int, raw::Ticks>, ImageObserver> images_;  // By process id and start.
  std::size_t rounds_until_scan_ = 0;
  Turns turns_;
};

void observe_until_stopped(const std::stop_token& stop, const std::filesystem::path& folder,
                           raw::Session& session) try {
  // Saving as it goes serves snapshots, and a recording whose collector is killed.
  constexpr int kRoundsPerSave = 64;
  // With any slack, the kernel would wake this thread together with the program's own timers.
  prctl(PR_SET_TIMERSLACK, 1);
  ObservedImages images(folder, session);
  Pacer pacer;
  for (std::uint64_t round = 1; !stop.stop_requested(); ++round) {
    const std::uint32_t wanted = current_value(session.control.findings_wanted);
    if (current_value(session.control.is_paused) == 0) images.look();
    if (round % kRoundsPerSave == 0 || wanted != session.control.findings_saved) {
      images.save();
      std::atomic_ref(session.control.findings_saved) = wanted;
    }
    sleep_unless_stopped(stop, pacer.next_pause());
  }
  images.save();
} catch (const std::exception& error) {
  fmt::print(stderr, "stint: no longer finding out why threads wait: {}\n", error.what());
}

}  // namespace

WaitObserver::WaitObserver(const std::filesystem::path& folder, raw::Session& session) {
  // The thread inherits a full mask, which leaves every signal to the one that started it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    thread_ = std::jthread(observe_until_stopped, folder, std::ref(session));
  } catch (const std::system_error& error) {
    fmt::print(stderr, "stint: cannot find out why threads wait: {}\n", error.what());
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void refresh_observed_waits(raw::Session& session) {
  const std::uint32_t wanted = ++std::atomic_ref(session.control.findings_wanted);
  const auto deadline = SteadyClock::now() + 50ms;
  while (current_value(session.control.findings_saved) != wanted && SteadyClock::now() < deadline) {
    std::this_thread::sleep_for(500us);
  }
}

}  // namespace stint
