#include "record/control/attendant.h"

#include <algorithm>
#include <climits>

#include "record/control/channel.h"
#include "record/output_names.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

using raw::RequestState;

constexpr long kWatchMilliseconds = 20;
constexpr long kIdleMilliseconds = 1000;
// An asker that holds the channel for this long has died.
constexpr std::chrono::seconds kLongestHold{2};

}  // namespace

bool Attendant::RateLimit::admits(Clock::duration interval) {
  const Clock::time_point now = Clock::now();
  if (paid_until > now + (burst - 1) * interval) return false;
  paid_until = std::max(paid_until, now) + interval;
  return true;
}

Attendant::Attendant(Session& session, const RecordOptions& options,
                     std::function<void(const Snapshot&)> save)
    : session_(session),
      control_(session.header().control),
      options_(options),
      save_(std::move(save)) {
  if (options.timeline.is_watched) watch_.emplace(session, options.timeline.is_watched);
  thread_ = std::jthread(std::bind_front(&Attendant::attend, this));
}

void Attendant::stop() {
  if (!thread_.joinable()) return;
  thread_.request_stop();
  // A change of state cannot be missed as a bare wake-up can, and turns later askers away.
  if (!open_channel(control_).change(RequestState::free, RequestState::closed)) {
    syscall(SYS_futex, &control_.state, FUTEX_WAKE, INT_MAX);
  }
  thread_.join();
  open_channel(control_).change(RequestState::free, RequestState::closed);
}

void Attendant::attend(const std::stop_token& stop) {
  auto channel = open_channel(control_);
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    if (channel.state() == RequestState::asked || channel.state() == RequestState::abandoned) {
      serve();
    }
    if (watch_) save_slow_call();
    release_if_forgotten();
    const RequestState state = channel.state();
    if (stop.stop_requested() || state == RequestState::asked) continue;
    channel.wait_while(state, watch_ ? kWatchMilliseconds : kIdleMilliseconds);
  }
}

void Attendant::release_if_forgotten() {
  auto channel = open_channel(control_);
  const RequestState state = channel.state();
  const std::uint32_t requests = std::atomic_ref(control_.requests);
  const bool is_held = state == RequestState::claimed || state == RequestState::answered;
  if (!is_held || unchanged_since_.first != requests) unchanged_since_ = {requests, Clock::now()};
  if (Clock::now() - unchanged_since_.second > kLongestHold)
    channel.change(state, RequestState::free);
}

void Attendant::answer(std::string_view text, bool has_failed) {
  if (std::exchange(is_answered_, true)) return;
  control_.answer = {};
  text.copy(control_.answer.data(), control_.answer.size());
  control_.has_failed = has_failed;
  unchanged_since_.second = Clock::now();
  auto channel = open_channel(control_);
  if (!channel.change(RequestState::asked, RequestState::answered)) {
    channel.change(RequestState::abandoned, RequestState::free);
  }
}

void Attendant::serve() try {
  is_answered_ = false;
  const raw::Request request = control_.request;
  std::string path;
  if (request.kind != raw::RequestKind::snapshot) {
    if (!switcher_) switcher_.emplace(session_);
    switcher_->serve(request);
  } else if (request.thread != 0) {
    save_for_program(request_limit_, {.path = {}, .on_captured = [this] { answer("", false); }});
  } else {
    const std::filesystem::path link = destination_link(session_.folder(), request.pid);
    if (is_symlink(link)) {
      path = read_symlink(link);
      std::filesystem::remove(link);
      save_({path});
    } else {
      path = save_numbered({});
    }
  }
  answer(path, false);
} catch (const std::exception& error) {
  if (control_.request.thread != 0) ++failed_requests_;
  answer(error.what(), true);
}

void Attendant::save_slow_call() try {
  const std::optional<SlowCall> slow = watch_->look();
  has_matched_ = watch_->has_matched();
  if (!slow) return;
  const double ns = static_cast<double>(slow->duration) * 1e9 /
                    static_cast<double>(session_.header().ticks_per_second);
  const Warning cause{"slow_call", 1,
                      fmt::format("This was saved because {} took {}; see stint report --slowest.",
                                  slow->name, readable_duration(ns))};
  save_for_program(slow_call_limit_, {.path = {}, .cause = cause});
} catch (const std::exception&) {
  ++failed_saves_;
}

void Attendant::save_for_program(RateLimit& limit, Snapshot snapshot) try {
  if (!limit.admits(options_.timeline.save_interval)) {
    ++skipped_saves_;
    return;
  }
  save_numbered(std::move(snapshot));
} catch (const std::exception&) {
  ++failed_saves_;
}

std::string Attendant::save_numbered(Snapshot snapshot) {
  snapshot.path = std::filesystem::absolute(
      claim_snapshot_name(name_for_process(options_.output.value_or(""), session_.header().pid),
                          options_.command.front(), saves_));
  try {
    save_(snapshot);
  } catch (const std::exception&) {
    std::error_code ignored;
    std::filesystem::remove(snapshot.path, ignored);
    throw;
  }
  return snapshot.path;
}

void Attendant::add_warnings(std::vector<Warning>& warnings) const {
  add_warning(warnings, "saves_skipped", skipped_saves_,
              "Snapshots came too close together and were not saved; see --save-interval.");
  add_warning(warnings, "saves_failed", failed_saves_,
              "Snapshots could not be written beside the output file.");
  add_warning(warnings, "switch_failed", failed_requests_,
              "A pause, resume or reset could not be carried out, as the live data has no room.");
  add_warning(warnings, "nothing_watched", watch_ && !has_matched_ ? 1 : 0,
              "No function or scope that ran matches --save-when.");
}

}  // namespace stint
