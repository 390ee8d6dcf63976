#include "runtime/timeline/events.h"

#include <algorithm>
#include <span>

#include "runtime/control.h"
#include "runtime/timeline/ring.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

using raw::EventWord;
using raw::Op;

// What one event can need: overhead, time, a detail and a frame.
constexpr std::uint32_t kLongestEvent = 32;
// Restating the stack may take this small a part of the words, however deep it is.
constexpr std::size_t kWordsPerRestatedFrame = 16;
constexpr std::uint64_t kRetryNs = 1'000'000;

// Stands in while the ring has no page to give. Being full, it is never written.
constinit raw::EventPage no_page = [] {
  raw::EventPage page{};
  page.used = raw::EventPage::kWords;
  return page;
}();

EventWord low_half(std::uint64_t value) { return static_cast<EventWord>(value); }
EventWord high_half(std::uint64_t value) { return static_cast<EventWord>(value >> 32); }
std::size_t depth_of(const Thread& thread) { return thread.top - thread.frames; }

void put(Thread& thread, Op op, std::uint64_t operand, std::span<const EventWord> rest = {}) {
  raw::EventPage& page = *thread.log.page;
  std::uint32_t used = page.used;
  page.words[used++] = raw::event_word(static_cast<std::uint32_t>(op), low_half(operand));
  for (const EventWord word : rest) page.words[used++] = word;
  publish(page.used, used);
}

template <typename... Words>
void put_record(Thread& thread, Op op, Words... words) {
  const std::array<EventWord, sizeof...(words)> rest{static_cast<EventWord>(words)...};
  put(thread, op, rest.size(), rest);
}

void put_ticks(Thread& thread, Op short_op, Op long_op, raw::Ticks ticks) {
  if (ticks > raw::kLargestHalf) {
    put_record(thread, long_op, low_half(ticks), high_half(ticks));
  } else if (ticks > 0) {
    put(thread, short_op, ticks);
  }
}

void put_detail(Thread& thread, const ScopeDetail& detail) {
  put(thread, detail.op, detail.word_count, {detail.words.data(), detail.word_count});
}

// A clock that has stepped back lets no time pass.
void pass_until(Thread& thread, raw::Ticks time) {
  if (time > thread.log.time) put_ticks(thread, Op::pass, Op::long_pass, time - thread.log.time);
  thread.log.time = time;
}

bool has_room(const Thread& thread) {
  return thread.log.page->used + kLongestEvent <= raw::EventPage::kWords;
}

bool turn_page(Thread& thread, bool may_restate);

void restate_stack(Thread& thread) {
  for (std::size_t depth = 1; depth <= depth_of(thread); ++depth) {
    if (!has_room(thread) && !turn_page(thread, false)) return;
    const Frame& frame = thread.frames[depth];
    const ScopeDetail& detail = thread.log.spare->open[depth % EventLog::kKeptDetails];
    if (detail.depth == depth && detail.start == frame.start) put_detail(thread, detail);
    put_record(thread, Op::restate, frame.node->number, depth);
  }
}

// Nobody will read a page that lies wholly within a pause, so a paused thread needs only one.
bool can_start_over(const Thread& thread) {
  return is_paused() && thread.log.page->start > control->paused_at &&
         depth_of(thread) * kWordsPerRestatedFrame < raw::EventPage::kWords;
}

bool turn_page(Thread& thread, bool may_restate) {
  EventLog& log = thread.log;
  raw::EventPage* page = log.page;
  std::uint64_t follows = 0;
  if (page == &log.spare->scratch) {
    page->used = 0;
    return true;
  }
  if (page == &no_page) {
    if (thread.last < log.retry_at) return false;
    page = take_page(thread, false);
  } else if (!can_start_over(thread)) {
    follows = page->id;
    log.words_since_restating += page->used;
    close_page(*page, log.time);
    page = take_page(thread, true);
  }
  if (page == nullptr) {
    log.page = &no_page;
    log.retry_at = now() + ticks_from_ns(kRetryNs);
    return false;
  }

  const bool restates = follows == 0 || (may_restate && depth_of(thread) * kWordsPerRestatedFrame <=
                                                            log.words_since_restating);
  if (restates) {
    log.words_since_restating = 0;
    log.restated_at = log.time;
  }
  open_page(*page, {thread.lane, follows, log.time, log.restated_at, restates});
  log.page = page;
  if (restates) restate_stack(thread);
  return has_room(thread) || (log.page != &no_page && turn_page(thread, false));
}

// Returns false, and counts the event as lost, if there is none to be had.
bool make_room(Thread& thread) {
  if (has_room(thread) || turn_page(thread, true)) return true;
  note_problem(raw::Problem::lost_events);
  thread.log.time = thread.last;
  return false;
}

// Finding a page can take a while, which belongs to no call.
bool start_event(Thread& thread) {
  const bool had_room = has_room(thread);
  if (!make_room(thread)) return false;
  if (!had_room) skip_overhead(thread);
  if (!make_room(thread)) return false;
  pass_until(thread, thread.last);
  return true;
}

}  // namespace

void start_timeline(Thread& thread) {
  if (session.timeline == raw::TimelineMode::off || control == &absent_control) return;
  thread.log.spare = static_cast<EventLog::Spare*>(map_pages(sizeof(EventLog::Spare)));
  if (thread.log.spare == nullptr) return note_problem(raw::Problem::lost_events);
  thread.lane = __atomic_add_fetch(&control->lanes, 1, __ATOMIC_RELAXED);
  thread.log.time = thread.start;
  thread.log.slow_call = session.slow_call != 0 ? session.slow_call : ~raw::Ticks{0};
  thread.log.page = &no_page;
}

void log_enter_carefully(Thread& thread, const Node& node) {
  const ScopeDetail* detail = thread.log.detail;
  thread.log.detail = nullptr;
  const bool has_started = start_event(thread);
  if (detail != nullptr && node.site_state().kind == raw::SiteKind::scope) {
    const std::size_t depth = depth_of(thread) + 1;
    ScopeDetail& kept = thread.log.spare->open[depth % EventLog::kKeptDetails] = *detail;
    kept.depth = depth;
    kept.start = thread.last - thread.skew;
    if (has_started) put_detail(thread, kept);
  }
  if (has_started &&
      !log_in_one_word(thread, static_cast<std::uint32_t>(Op::enter) + node.number, 0)) {
    put_record(thread, Op::far_enter, node.number);
  }
}

void log_leave_carefully(Thread& thread) {
  if (start_event(thread)) put(thread, Op::leave, 0);
}

void log_resume(Thread& thread, const Node& node) {
  if (start_event(thread)) put_record(thread, Op::resume, node.number);
}

void log_suspend(Thread& thread) {
  if (!make_room(thread)) return;
  pass_until(thread, thread.last);
  put_record(thread, Op::suspend);
}

void log_repeated_call(Thread& thread) {
  if (!start_event(thread)) return;
  put(thread, Op::leave, 0);
  put_record(thread, Op::far_enter, thread.top->node->number);
}

void log_overhead(Thread& thread, raw::Ticks ticks) {
  if (thread.log.page != &no_page && make_room(thread)) {
    put_ticks(thread, Op::short_overhead, Op::long_overhead, ticks);
  }
}

void log_wait(Thread& thread, Op kind, raw::Ticks ticks) {
  if (!make_room(thread)) return;
  ticks = std::min(ticks, thread.last - std::min(thread.log.time, thread.last));
  pass_until(thread, thread.last - ticks);
  put_record(thread, kind, low_half(ticks), high_half(ticks));
  thread.log.time = thread.last;
}

void log_sample(Thread& thread, const Node& node, raw::Ticks weight) {
  if (!start_event(thread)) return;
  put_record(thread, Op::sample, low_half(weight), high_half(weight), node.number);
}

void log_mark(Thread& thread, const Site& site) {
  const Address ref = address_of(&site);
  if (start_event(thread)) put_record(thread, Op::mark, low_half(ref), high_half(ref));
}

void log_counter(Thread& thread, const Site& site, std::uint64_t value_bits) {
  const Address ref = address_of(&site);
  if (!start_event(thread)) return;
  put_record(thread, Op::counter, low_half(ref), high_half(ref), low_half(value_bits),
             high_half(value_bits));
}

void attach_detail(const char* text, long number) {
  Thread& thread = current_thread();
  if (thread.busy != 0 || !has_timeline(thread)) return;
  const Busy busy(thread, address_of(&text));
  ScopeDetail& detail = thread.log.spare->next;
  if (text == nullptr) {
    detail.op = Op::number;
    detail.word_count = 2;
    detail.words[0] = low_half(number);
    detail.words[1] = high_half(number);
  } else {
    auto* bytes = reinterpret_cast<char*>(detail.words.data());
    std::size_t length = 0;
    for (; length < raw::kLongestDetail && text[length] != '\0'; ++length) {
      bytes[length] = text[length];
    }
    for (; length % sizeof(EventWord) != 0; ++length) bytes[length] = '\0';
    detail.op = Op::text;
    detail.word_count = static_cast<std::uint32_t>(length / sizeof(EventWord));
  }
  thread.log.detail = &detail;
}

}  // namespace stint::runtime
