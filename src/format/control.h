// What a session's programs, its collector and commands such as `stint snapshot` tell each other,
// through the shared header of the session file. Only its owner can open that.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <ctime>

namespace stint::raw {

// stint.h passes these values.
enum class RequestKind : std::uint32_t { snapshot, pause, resume, reset };

enum class RequestState : std::uint32_t { free, claimed, asked, answered, abandoned, closed };

struct Request {
  RequestKind kind;
  std::int32_t pid;      // The asker's.
  std::uint64_t thread;  // The Ref of the recorded thread that asks; 0 from outside.
};

struct Control {
  RequestState state;  // A futex. The collector serves one request at a time.
  std::uint32_t requests;
  Request request;
  std::uint8_t has_failed;
  std::array<char, 383> answer;  // The file that was written, or the error.

  std::uint8_t is_paused;
  std::uint64_t paused_at;
  std::uint64_t reset_at;

  // Programs count these up, so the collector knows when to look for new ones.
  std::uint32_t lanes;
  std::uint32_t rings;
  std::uint32_t sites;
  // The observer of waits saves its findings when these differ, and makes them equal.
  std::uint32_t findings_wanted;
  std::uint32_t findings_saved;
};

// One side of a Control. `system_call` takes a number and arguments, and returns -errno on failure.
template <typename SystemCall>
class ControlChannel {
 public:
  ControlChannel(Control& control, SystemCall system_call)
      : control_(control), state_(control.state), system_call_(system_call) {}

  RequestState state() const { return state_.load(); }

  bool change(RequestState from, RequestState to) {
    if (!state_.compare_exchange_strong(from, to)) return false;
    system_call_(SYS_futex, &control_.state, FUTEX_WAKE, INT_MAX, 0);
    return true;
  }

  void wait_while(RequestState state, long milliseconds) {
    const timespec limit{milliseconds / 1000, milliseconds % 1000 * 1'000'000};
    system_call_(SYS_futex, &control_.state, FUTEX_WAIT, static_cast<long>(state), &limit);
  }

  // Calls `read_answer` and returns true, unless the collector has died or is silent for about
  // `seconds`. Once one asker has given up on it, no other waits until it has caught up.
  template <typename ReadAnswer>
  bool ask(const Request& request, int collector, long seconds, ReadAnswer read_answer) {
    const long deadline = clock_seconds() + seconds;
    const auto wait_in = [&](RequestState state) {
      if (system_call_(SYS_tgkill, collector, collector, 0, 0) == -ESRCH) return false;
      wait_while(state, kLookMilliseconds);
      return clock_seconds() <= deadline;
    };
    while (!change(RequestState::free, RequestState::claimed)) {
      const RequestState taken = state();
      if (taken == RequestState::abandoned || taken == RequestState::closed) return false;
      if (taken != RequestState::free && !wait_in(taken)) return false;
    }
    control_.request = request;
    ++control_.requests;
    change(RequestState::claimed, RequestState::asked);
    while (state() == RequestState::asked && wait_in(RequestState::asked)) {
    }
    if (change(RequestState::asked, RequestState::abandoned)) return false;
    read_answer();
    change(RequestState::answered, RequestState::free);
    return true;
  }

 private:
  static constexpr long kLookMilliseconds = 50;

  long clock_seconds() {
    timespec time{};
    system_call_(SYS_clock_gettime, CLOCK_MONOTONIC, &time, 0, 0);
    return time.tv_sec;
  }

  Control& control_;
  std::atomic_ref<RequestState> state_;
  SystemCall system_call_;
};

}  // namespace stint::raw
