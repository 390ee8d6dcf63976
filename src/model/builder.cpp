#include "model/builder.h"

#include <algorithm>

#include "model/path_index.h"
#include "support/error.h"

namespace stint {
namespace {

// Times this far on either side of the first (146 years of nanoseconds) can still be subtracted.
constexpr Cost kFarthestTime = (Cost{1} << 62) - 1;

}  // namespace

ThreadId Builder::add_thread(std::uint32_t process, std::int64_t id, std::string_view name) {
  if (process >= profile_.processes.size()) profile_.processes.resize(process + 1);
  Thread& thread = profile_.threads.emplace_back();
  thread.process = process;
  thread.id = id;
  thread.name = name;
  lanes_.emplace_back();
  return static_cast<ThreadId>(lanes_.size() - 1);
}

void Builder::enter(ThreadId thread, Timestamp time, FunctionId function, const Detail& detail) {
  if (advance(thread, time)) open(thread, function, detail);
}

void Builder::leave(ThreadId thread, Timestamp time, FunctionId function) {
  if (!advance(thread, time)) return;
  Lane& lane = lanes_[thread];
  if (overdue_matches(lane, function)) {
    // Ending together with the call around it is no overlap.
    if (lane.now > lane.overdue.back().due) warn_overlap(lane.overdue.back().function);
    lane.overdue.pop_back();
    return;
  }
  if (!lane.frames.empty() && top_was_entered(lane) && lane.frames.back().function == function) {
    return close(thread, lane.now);
  }
  if (!can_leave(thread, function)) {
    warn_unmatched(function == kAnyFunction ? std::string_view("a call")
                                            : profile_.functions[function].name);
    return;
  }
  while (!top_was_entered(lane) ||
         (function != kAnyFunction && lane.frames.back().function != function)) {
    abandon(thread);
  }
  close(thread, lane.now);
}

void Builder::call(ThreadId thread, Timestamp time, Cost duration, FunctionId function,
                   const Detail& detail) {
  if (!advance(thread, time)) return;
  Lane& lane = lanes_[thread];
  if (duration > kFarthestTime - lane.now) {
    warn("bad_time", "a duration of {} is out of range; the call was skipped", duration);
    return;
  }
  const Cost end = lane.now + duration;
  // Of two calls that overlap in part, shorten the one that loses less by it.
  while (!lane.frames.empty() && lane.frames.back().due < end) {
    const Frame& around = lane.frames.back();
    if (top_was_entered(lane) || end - around.due <= around.due - lane.now) {
      warn_overlap(function);
      break;
    }
    abandon(thread);
  }
  open(thread, function, detail, 0, end);
}

void Builder::enter_at_depth(ThreadId thread, Timestamp time, std::uint32_t depth,
                             FunctionId function) {
  if (!advance(thread, time)) return;
  const Lane& lane = lanes_[thread];
  while (!lane.frames.empty() && lane.frames.back().depth >= depth) abandon(thread);
  open(thread, function, {}, depth);
}

void Builder::leave_at_depth(ThreadId thread, Timestamp time, std::uint32_t depth,
                             std::string_view name) {
  if (!advance(thread, time)) return;
  const Lane& lane = lanes_[thread];
  while (!lane.frames.empty() && lane.frames.back().depth >= depth) {
    const Frame& top = lane.frames.back();
    if (top.depth == depth && profile_.functions[top.function].name == name) {
      close(thread, lane.now);
      return;
    }
    abandon(thread);
  }
  warn_unmatched(name);
}

void Builder::mark(ThreadId thread, Timestamp time, std::string_view name) {
  if (advance(thread, time)) consumer_.mark(thread, lanes_[thread].now, name);
}

void Builder::counter(ThreadId thread, Timestamp time, std::string_view name, double value) {
  if (advance(thread, time)) consumer_.counter(thread, lanes_[thread].now, name, value);
}

bool Builder::can_leave(ThreadId thread, FunctionId function) {
  Lane& lane = lanes_[thread];
  if (overdue_matches(lane, function)) return true;
  if (lane.frames.empty() || lane.frames.back().entered == 0) return false;
  if (function == kAnyFunction ||
      lane.frames[lane.frames.back().entered - 1].function == function) {
    return true;
  }
  for (; lane.tallied < lane.frames.size(); ++lane.tallied) {
    const Frame& frame = lane.frames[lane.tallied];
    if (frame.entered == lane.tallied + 1) ++lane.awaiting[frame.function];
  }
  return lane.awaiting[function] > 0;
}

void Builder::finish() {
  for (const Lane& lane : lanes_) {
    if (lane.first != kNever) first_ = std::min({first_, lane.first, Cost{0}});
  }
  const auto warn_unclosed = [&](const Frame& frame, const Thread& thread) {
    if (frame.function == endless_) return;
    add_warning(profile_.warnings, "unclosed_frame", 1,
                fmt::format("{} on thread {} never returns and was closed at its thread's last "
                            "event; calls left open may mean misattributed time",
                            profile_.functions[frame.function].name, thread.id));
  };
  for (ThreadId id = 0; id < lanes_.size(); ++id) {
    Lane& lane = lanes_[id];
    Thread& thread = profile_.threads[id];
    if (lane.first == kNever) continue;
    while (!lane.frames.empty()) {
      const Frame& top = lane.frames.back();
      const bool entered = top_was_entered(lane);
      if (entered) warn_unclosed(top, thread);
      if (top.due != kNever) lane.now = top.due;
      close(id, lane.now, entered ? Ending::unfinished : Ending::returned);
    }
    for (const Frame& frame : lane.overdue) warn_unclosed(frame, thread);
    thread.start = lane.first - first_;
    thread.end = lane.now - first_;
    profile_.elapsed = std::max(profile_.elapsed, thread.end);
  }
}

std::optional<Timestamp> Builder::earliest() const {
  if (first_ == kNever) return std::nullopt;
  return origin_.value_or(0) + first_;
}

// Moves the thread's clock. Returns false if the event must be skipped.
[[gnu::always_inline]] inline bool Builder::advance(ThreadId thread, Timestamp time) {
  if (!first_given_) [[unlikely]] {
    first_given_ = time;
    origin_ = origin_.value_or(time);
  }
  Cost distance = 0;
  Cost relative = 0;
  if (__builtin_sub_overflow(time, *first_given_, &distance) || distance > kFarthestTime ||
      distance < -kFarthestTime || __builtin_sub_overflow(time, *origin_, &relative) ||
      relative == kNever) [[unlikely]] {
    warn("bad_time", "the time {} is too far from the others; the event was skipped", time);
    return false;
  }
  Lane& lane = lanes_[thread];
  if (relative < lane.now) [[unlikely]] {
    warn("time_backwards", "time runs backwards by {}; it was raised to the thread's previous time",
         lane.now - relative);
    relative = lane.now;
  }
  lane.first = std::min(lane.first, relative);
  lane.now = relative;
  if (!lane.frames.empty() && lane.frames.back().due <= relative) close_due(thread, relative);
  return true;
}

void Builder::close_due(ThreadId thread, Cost time) {
  Lane& lane = lanes_[thread];
  const auto earlier = std::ssize(lane.overdue);
  while (!lane.frames.empty() && lane.frames.back().due <= time) {
    if (top_was_entered(lane)) lane.overdue.push_back(lane.frames.back());
    close(thread, lane.frames.back().due);
  }
  std::reverse(lane.overdue.begin() + earlier, lane.overdue.end());
}

[[gnu::always_inline]] inline void Builder::open(ThreadId thread, FunctionId function,
                                                 const Detail& detail, std::uint32_t depth,
                                                 Cost end) {
  Lane& lane = lanes_[thread];
  const std::size_t height = lane.frames.size();
  if (height >= kDeepestCall) [[unlikely]] {
    refuse_depth();
  }
  const Cost due = height > 0 ? std::min(end, lane.frames.back().due) : end;
  const std::uint32_t entered_below = height > 0 ? lane.frames.back().entered : 0;
  const auto entered = end == kNever ? static_cast<std::uint32_t>(height + 1) : entered_below;
  lane.frames.emplace_back() = {lane.now, due, function, depth, entered};
  consumer_.enter(thread, lane.now, function, detail);
}

[[gnu::always_inline]] inline void Builder::close(ThreadId thread, Cost time, Ending ending) {
  Lane& lane = lanes_[thread];
  const Frame& top = lane.frames.back();
  if (lane.tallied == lane.frames.size()) [[unlikely]] {
    --lane.tallied;
    if (top_was_entered(lane)) --lane.awaiting[top.function];
  }
  consumer_.leave(thread, time, top.function, top.start, ending);
  lane.frames.pop_back();
}

// Ends the innermost call now, though the input does not.
void Builder::abandon(ThreadId thread) {
  const Lane& lane = lanes_[thread];
  const FunctionId function = lane.frames.back().function;
  if (top_was_entered(lane)) {
    warn("missing_exit", "{} has no exit and was closed here", profile_.functions[function].name);
  } else {
    warn_overlap(function);
  }
  close(thread, lane.now);
}

void Builder::refuse_depth() const {
  throw Error("{}: {} {}: calls nest over {} deep", file_, place_unit_, place_, kDeepestCall);
}

void Builder::warn_overlap(FunctionId function) {
  warn("partial_overlap", "{} overlaps another call in part and was shortened so that they nest",
       profile_.functions[function].name);
}

void Builder::warn_unmatched(std::string_view name) {
  warn("exit_without_entry", "the exit of {} has no entry", name);
}

void Builder::note(std::string_view kind, fmt::string_view format, fmt::format_args args) {
  const auto known = std::ranges::find(profile_.warnings, kind, &Warning::kind);
  if (known != profile_.warnings.end()) {
    ++known->count;
  } else {
    add_warning(profile_.warnings, kind, 1,
                fmt::format("{} {}: {}", place_unit_, place_, fmt::vformat(format, args)));
  }
}

bool Builder::top_was_entered(const Lane& lane) {
  return lane.frames.back().entered == lane.frames.size();
}

bool Builder::overdue_matches(const Lane& lane, FunctionId function) {
  if (lane.overdue.empty()) return false;
  const Frame& overdue = lane.overdue.back();
  const std::uint32_t entered = lane.frames.empty() ? 0 : lane.frames.back().entered;
  const bool innermost = entered == 0 || lane.frames[entered - 1].start < overdue.due;
  return innermost && (function == kAnyFunction || function == overdue.function);
}

}  // namespace stint
