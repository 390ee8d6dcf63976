// Decodes one thread's pages, and passes on what lies within some spans of time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/held_call.h"
#include "model/path_index.h"
#include "store/timeline/pages.h"
#include "store/timeline/timeline.h"

namespace stint {

enum class Opening : std::uint8_t {
  call,
  cut,      // It began before the span, or in events that were lost.
  resumed,  // It began on another path or stack.
};

// A Visitor gets, with paths as numbers and each frame's `close` in order:
//   open(path, time, Opening, Detail)    close(path, time, Ending)
//   run(path, ticks)                     overhead(path, ticks)
//   wait(path, TickSpan, bool blocked, const LaneWait* cause)
//   sample(path, time, weight)           mark(site, time)        counter(site, time, value)
template <typename Visitor>
class LaneReader {
 public:
  LaneReader(const EventLane& lane, std::span<const TickSpan> spans, Visitor visitor)
      : lane_(lane), spans_(spans), visitor_(std::move(visitor)), edge_(next_edge()) {
    const auto root = std::ranges::find(lane.paths, raw::SiteKind::root, &LanePath::kind);
    top_ = static_cast<std::uint32_t>(root - lane.paths.begin());
    has_root_ = root != lane.paths.end();
  }

  // Returns false if the page breaks the format; its rest is then skipped.
  bool read(const PageHeader& page, std::span<const raw::EventWord> words) {
    if (page.follows == 0 || page.follows != last_page_) {
      lose_stack();
      if (!page.restates || !has_root_) return true;
    }
    if (page.start > time_) pass_slowly(page.start - time_, Activity::unknown);
    const bool is_sound = decode(words);
    last_page_ = is_sound ? page.id : 0;
    is_open_ended_ = is_sound && page.end == 0;
    return is_sound;
  }

  Visitor& finish() {
    if (is_open_ended_ && lane_.end > time_) {
      const raw::Ticks blocked = std::min(lane_.blocked_at_end, lane_.end - time_);
      pass(lane_.end - time_ - blocked);
      pass_slowly(blocked, Activity::blocked);
    }
    while (!callers_.empty()) close(is_open_ended_ ? Ending::unfinished : Ending::cut);
    return visitor_;
  }

 private:
  using Op = raw::Op;
  enum class Activity : std::uint8_t { running, blocked, preempted, unknown };
  static constexpr raw::Ticks kNever = ~raw::Ticks{0};

  bool decode(std::span<const raw::EventWord> words) {
    for (std::size_t at = 0; at < words.size();) {
      const std::uint32_t op = words[at] >> 16;
      const std::uint32_t operand = words[at++] & raw::kLargestHalf;
      if (op >= static_cast<std::uint32_t>(Op::enter)) {
        pass(operand);
        if (!open(op - static_cast<std::uint32_t>(Op::enter), Opening::call)) return false;
      } else if (op == static_cast<std::uint32_t>(Op::leave)) {
        pass(operand);
        if (callers_.empty()) return false;
        close(Ending::returned);
      } else if (op == static_cast<std::uint32_t>(Op::pass)) {
        pass(operand);
      } else if (op == static_cast<std::uint32_t>(Op::short_overhead)) {
        if (is_inside_) visitor_.overhead(top_, operand);
      } else if (op >= static_cast<std::uint32_t>(Op::long_pass)) {
        if (operand > words.size() - at) return false;
        if (!decode_record(static_cast<Op>(op), words.subspan(at, operand))) return false;
        at += operand;
      }
    }
    return true;
  }

  [[gnu::noinline]] bool decode_record(Op op, std::span<const raw::EventWord> words) {
    const auto narrow = [&](std::size_t at) { return at < words.size() ? words[at] : 0; };
    const auto wide = [&](std::size_t at) { return narrow(at) | raw::Ticks{narrow(at + 1)} << 32; };
    switch (op) {
      case Op::long_pass:
        return pass_slowly(wide(0), Activity::running);
      case Op::blocked:
        return pass_slowly(wide(0), Activity::blocked);
      case Op::preempted:
        return pass_slowly(wide(0), Activity::preempted);
      case Op::far_enter:
        return open(narrow(0), Opening::call);
      case Op::resume:
        return open(narrow(0), Opening::resumed);
      case Op::restate:
        if (narrow(1) > callers_.size()) return open(narrow(0), Opening::cut);
        has_next_detail_ = false;
        return true;
      case Op::suspend:
        if (callers_.empty()) return false;
        close(Ending::cut);
        return true;
      case Op::number:
        return hold(static_cast<std::int64_t>(wide(0)));
      case Op::text: {
        const auto* text = reinterpret_cast<const char*>(words.data());
        return hold(std::string_view(text, strnlen(text, words.size_bytes())));
      }
      case Op::long_overhead:
        if (is_inside_) visitor_.overhead(top_, wide(0));
        return true;
      case Op::sample:
        if (is_inside_ && is_path(narrow(2))) visitor_.sample(narrow(2), time_, wide(0));
        return true;
      case Op::mark:
        if (is_inside_) visitor_.mark(wide(0), time_);
        return true;
      case Op::counter:
        if (is_inside_) visitor_.counter(wide(0), time_, std::bit_cast<double>(wide(2)));
        return true;
      default:
        return true;
    }
  }

  bool is_path(std::uint32_t path) const {
    return path < lane_.paths.size() && lane_.paths[path].kind != raw::SiteKind{};
  }

  bool hold(const Detail& detail) {
    next_detail_ = {0, detail};
    return has_next_detail_ = true;
  }

  [[gnu::always_inline]] bool open(std::uint32_t path, Opening opening) {
    if (!is_path(path) || callers_.size() >= kDeepestCall) [[unlikely]] {
      return false;
    }
    callers_.push_back(top_);
    top_ = path;
    if (has_next_detail_) [[unlikely]] {
      open_with_detail(opening);
    } else if (is_inside_) {
      visitor_.open(path, time_, opening, {});
    }
    return true;
  }

  [[gnu::noinline]] void open_with_detail(Opening opening) {
    has_next_detail_ = false;
    details_.emplace_back(callers_.size(), next_detail_);
    if (is_inside_) visitor_.open(top_, time_, opening, next_detail_.detail());
  }

  [[gnu::always_inline]] void close(Ending ending) {
    if (is_inside_) visitor_.close(top_, time_, ending);
    if (!details_.empty() && details_.back().first == callers_.size()) details_.pop_back();
    top_ = callers_.back();
    callers_.pop_back();
  }

  void lose_stack() {
    while (!callers_.empty()) close(Ending::cut);
    last_page_ = 0;
    is_open_ended_ = has_next_detail_ = false;
  }

  [[gnu::always_inline]] void pass(raw::Ticks ticks) {
    if (ticks >= edge_ - time_) [[unlikely]] {
      pass_slowly(ticks, Activity::running);
      return;
    }
    if (is_inside_) visitor_.run(top_, ticks);
    time_ += ticks;
  }

  [[gnu::noinline]] bool pass_slowly(raw::Ticks ticks, Activity activity) {
    if (ticks >= kNever - time_) return false;
    const raw::Ticks until = time_ + ticks;
    const LaneWait* cause = activity == Activity::blocked ? cause_of({time_, until}) : nullptr;
    while (true) {
      const raw::Ticks stop = std::min(until, edge_);
      if (is_inside_ && activity == Activity::running) {
        visitor_.run(top_, stop - time_);
      } else if (is_inside_ && activity != Activity::unknown && stop > time_) {
        visitor_.wait(top_, {time_, stop}, activity == Activity::blocked, cause);
      }
      time_ = stop;
      if (time_ < edge_) return true;
      cross_edge();
    }
  }

  // The sighting that covers most of the wait.
  const LaneWait* cause_of(TickSpan wait) {
    const auto& waits = lane_.long_waits;
    while (next_wait_ < waits.size() && waits[next_wait_].seen.to <= wait.from) ++next_wait_;
    const LaneWait* cause = nullptr;
    raw::Ticks most = 0;
    for (std::size_t at = next_wait_; at < waits.size() && waits[at].seen.from < wait.to; ++at) {
      const raw::Ticks from = std::max(waits[at].seen.from, wait.from);
      const raw::Ticks to = std::min(waits[at].seen.to, wait.to);
      if (waits[at].path != top_ || to <= from + most) continue;
      most = to - from;
      cause = &waits[at];
    }
    return cause;
  }

  raw::Ticks next_edge() const {
    if (spans_.empty()) return kNever;
    return is_inside_ ? spans_.front().to : spans_.front().from;
  }

  std::uint32_t path_at(std::size_t depth) const {
    return depth == callers_.size() ? top_ : callers_[depth];
  }

  void cross_edge() {
    if (is_inside_) {
      for (std::size_t depth = callers_.size(); depth > 0; --depth) {
        visitor_.close(path_at(depth), time_, Ending::cut);
      }
      spans_ = spans_.subspan(1);
    } else {
      auto held = details_.begin();
      for (std::size_t depth = 1; depth <= callers_.size(); ++depth) {
        const bool has_detail = held != details_.end() && held->first == depth;
        visitor_.open(path_at(depth), time_, Opening::cut,
                      has_detail ? held++->second.detail() : Detail{});
      }
    }
    is_inside_ = !is_inside_;
    edge_ = next_edge();
  }

  const EventLane& lane_;
  std::span<const TickSpan> spans_;  // Those that are not over yet.
  Visitor visitor_;
  bool is_inside_ = false;
  raw::Ticks time_ = 0;
  raw::Ticks edge_;  // Where the time next enters or leaves a span.

  std::uint32_t top_ = 0;
  std::vector<std::uint32_t> callers_;                     // From the root on.
  std::vector<std::pair<std::size_t, HeldCall>> details_;  // By depth.
  HeldCall next_detail_{0, {}};
  bool has_next_detail_ = false;

  bool has_root_ = false;
  std::uint64_t last_page_ = 0;
  bool is_open_ended_ = false;  // The last page was the thread's last.
  std::size_t next_wait_ = 0;
};

}  // namespace stint
