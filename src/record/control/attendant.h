// The collector's thread that acts while the program runs: it serves requests, and saves a snapshot
// after a slow call.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "record/control/slow_call_watch.h"
#include "record/control/switching.h"
#include "record/options.h"
#include "record/session.h"

namespace stint {

struct Snapshot {
  std::string path;
  std::optional<Warning> cause = {};
  // Called once the figures are in memory, before the disk is touched.
  std::function<void()> on_captured = [] {};
};

class Attendant {
 public:
  Attendant(Session& session, const RecordOptions& options,
            std::function<void(const Snapshot&)> save);
  Attendant(const Attendant&) = delete;
  Attendant& operator=(const Attendant&) = delete;
  ~Attendant() { stop(); }

  // Finishes what is due first.
  void stop();
  // Says what could not be saved.
  void add_warnings(std::vector<Warning>& warnings) const;

 private:
  using Clock = std::chrono::steady_clock;

  // Allows a burst of saves, and then one in each interval.
  struct RateLimit {
    int burst;
    Clock::time_point paid_until = {};

    bool admits(Clock::duration interval);
  };

  void attend(const std::stop_token& stop);
  void serve();
  void answer(std::string_view text, bool has_failed);
  void release_if_forgotten();
  void save_slow_call();
  void save_for_program(RateLimit& limit, Snapshot snapshot);
  std::string save_numbered(Snapshot snapshot);

  Session& session_;
  raw::Control& control_;
  const RecordOptions& options_;
  std::function<void(const Snapshot&)> save_;
  std::optional<Switcher> switcher_;
  std::optional<SlowCallWatch> watch_;
  RateLimit slow_call_limit_{1};
  RateLimit request_limit_{10};
  unsigned saves_ = 0;
  bool is_answered_ = true;
  std::pair<std::uint32_t, Clock::time_point> unchanged_since_;
  std::atomic<std::uint64_t> skipped_saves_ = 0;
  std::atomic<std::uint64_t> failed_saves_ = 0;
  std::atomic<std::uint64_t> failed_requests_ = 0;
  std::atomic<bool> has_matched_ = false;
  std::jthread thread_;
};

}  // namespace stint
