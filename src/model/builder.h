// The one place where events are nested and repaired, and where their damage is counted.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "model/events.h"
#include "model/profile.h"

namespace stint {

using Timestamp = std::int64_t;  // A time as the input gives it, from any origin.

// Takes events as an input states them, and passes them on as EventConsumer promises.
// Each thread's events must come in order; a time that runs backwards is raised.
class Builder {
 public:
  static constexpr FunctionId kAnyFunction = std::numeric_limits<FunctionId>::max();

  // Without an origin, times count from the first event, and other threads' may be negative.
  Builder(std::string_view file, EventConsumer& consumer, std::optional<Timestamp> origin)
      : file_(file), consumer_(consumer), origin_(origin) {}

  // The source describes itself here: unit, functions, processes and its own warnings.
  Profile& profile() { return profile_; }
  ThreadId add_thread(std::uint32_t process, std::int64_t id, std::string_view name = {});
  // Calls of this function are expected never to return, and draw no warning.
  void expect_unfinished(FunctionId function) { endless_ = function; }

  // Says where the next events stand in the file, for messages: at("line", 7).
  void at(const char* unit, std::uint64_t position) {
    place_unit_ = unit;
    place_ = position;
  }
  // Counts damage at the current place.
  template <typename... Args>
  void warn(std::string_view kind, fmt::format_string<Args...> format, const Args&... args) {
    note(kind, format, fmt::make_format_args(args...));
  }

  void enter(ThreadId thread, Timestamp time, FunctionId function, const Detail& detail = {});
  // Closes the innermost entered call of the function, and every call inside it.
  void leave(ThreadId thread, Timestamp time, FunctionId function);
  // A call whose end is known, and which takes no leave().
  void call(ThreadId thread, Timestamp time, Cost duration, FunctionId function,
            const Detail& detail = {});
  // For inputs that state depths: each first closes the open calls at that depth and deeper.
  void enter_at_depth(ThreadId thread, Timestamp time, std::uint32_t depth, FunctionId function);
  void leave_at_depth(ThreadId thread, Timestamp time, std::uint32_t depth, std::string_view name);
  void mark(ThreadId thread, Timestamp time, std::string_view name);
  void counter(ThreadId thread, Timestamp time, std::string_view name, double value);

  // Whether leave() would find a call to close.
  bool can_leave(ThreadId thread, FunctionId function);

  // Closes what is open, and sets the elapsed time and each thread's start and end.
  void finish();
  // After finish(): the time of the earliest event, if there was one.
  std::optional<Timestamp> earliest() const;

 private:
  static constexpr Cost kNever = std::numeric_limits<Cost>::max();

  struct Frame {
    Cost start;
    Cost due;  // When it ends at the latest: its own stated end, or that of a call around it.
    FunctionId function;
    std::uint32_t depth;    // As the input states it.
    std::uint32_t entered;  // The height of the innermost frame, up to this, that awaits a leave().
  };
  struct Lane {
    std::vector<Frame> frames;
    Cost first = kNever;
    Cost now = std::numeric_limits<Cost>::min();
    // Entered calls that had to end with a call around them, and whose leave() is still to come.
    std::vector<Frame> overdue;
    // How many of the lowest `tallied` frames await a leave() of each function. Only damaged input
    // needs it, so it is brought up to date on demand.
    absl::flat_hash_map<FunctionId, std::uint32_t> awaiting;
    std::size_t tallied = 0;
  };

  bool advance(ThreadId thread, Timestamp time);
  void close_due(ThreadId thread, Cost time);
  void open(ThreadId thread, FunctionId function, const Detail& detail, std::uint32_t depth = 0,
            Cost end = kNever);
  void close(ThreadId thread, Cost time, Ending ending = Ending::returned);
  void abandon(ThreadId thread);
  [[noreturn]] void refuse_depth() const;
  void warn_overlap(FunctionId function);
  void warn_unmatched(std::string_view name);
  void note(std::string_view kind, fmt::string_view format, fmt::format_args args);
  static bool top_was_entered(const Lane& lane);
  static bool overdue_matches(const Lane& lane, FunctionId function);

  std::string_view file_;
  EventConsumer& consumer_;
  std::optional<Timestamp> origin_;
  Profile profile_;
  std::vector<Lane> lanes_;
  FunctionId endless_ = kAnyFunction;
  const char* place_unit_ = "offset";
  std::uint64_t place_ = 0;
  Cost first_ = kNever;
  // Times are judged by this and not by the origin, so that every reading skips the same events.
  std::optional<Timestamp> first_given_;
};

// An input that has events.
class EventSource {
 public:
  virtual ~EventSource() = default;
  // Gives every event to the builder. Each call must give the same functions, threads and events.
  virtual void read(Builder& builder) = 0;
  // The time that the recording starts at, if that is known without reading it.
  virtual std::optional<Timestamp> origin() const { return std::nullopt; }
};

}  // namespace stint
