#include "support/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace stint {
namespace {

constexpr std::chrono::milliseconds kQuietStart{1000};
constexpr std::chrono::milliseconds kRepaint{200};
constexpr int kUnknownPercent = -1;

std::atomic<int> progress_percent = kUnknownPercent;
std::mutex progress_mutex;
bool progress_is_wanted = false;
std::size_t painted_columns = 0;

// Spaces erase on any terminal.
void paint(std::string_view line) {
  if (line.empty() && painted_columns == 0) return;
  const std::string bytes = fmt::format("\r{:{}}\r", line, std::max(painted_columns, line.size()));
  painted_columns = write(STDERR_FILENO, bytes.data(), bytes.size()) > 0 ? line.size() : 0;
}

void keep_painting(const std::stop_token& stop, const std::string& activity) {
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any stopped;
  std::unique_lock lock(progress_mutex);
  const auto is_over = [&] { return stop.stop_requested() || !progress_is_wanted; };
  for (auto pause = kQuietStart; !stopped.wait_for(lock, stop, pause, is_over); pause = kRepaint) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const int percent = progress_percent;
    paint(fmt::format("stint: {}: {}{:.0f} s", activity,
                      percent == kUnknownPercent ? "" : fmt::format("{}%, ", percent),
                      elapsed.count()));
  }
}

}  // namespace

Progress::Progress(std::string activity) {
  // A job in the background must not write over the foreground's screen.
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (isatty(STDERR_FILENO) == 0 || (foreground > 0 && foreground != getpgrp())) return;
  progress_percent = kUnknownPercent;
  progress_is_wanted = true;
  painter_ = std::jthread(keep_painting, std::move(activity));
}

Progress::~Progress() { end_progress(); }

void note_progress(std::uint64_t done, std::uint64_t whole) {
  const bool is_known = done < whole;
  progress_percent.store(is_known ? static_cast<int>(done * 100 / whole) : kUnknownPercent,
                         std::memory_order_relaxed);
}

void end_progress() {
  const std::scoped_lock lock(progress_mutex);
  progress_is_wanted = false;
  paint("");
}

}  // namespace stint
