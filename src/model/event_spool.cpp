#include "model/event_spool.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "model/batch_size.h"

namespace stint {
namespace {

constexpr std::size_t kEventsInPiece = 256;
constexpr std::size_t kMostRecentInLane = batch_size(16 << 10);  // Sorted within the cache.
constexpr std::size_t kMostRecent = batch_size(256 << 10);
constexpr std::size_t kMostUnwritten = batch_size(1 << 20);

void sort_by_time(std::span<SpooledEvent> events) {
  constexpr auto kTime = &SpooledEvent::time;
  if (std::ranges::is_sorted(events, {}, kTime)) return;
  // Most writers list a call when it ends, after its callees. One pass through a stack, from the
  // back, moves each in front of those.
  std::vector<SpooledEvent> waiting;
  auto placed = events.rbegin();
  for (std::size_t left = events.size(); left > 0; --left) {
    const SpooledEvent event = events[left - 1];
    for (; !waiting.empty() && waiting.back().time > event.time; waiting.pop_back()) {
      *placed++ = waiting.back();
    }
    waiting.push_back(event);
  }
  std::ranges::copy(waiting, events.begin());

  if (!std::ranges::is_sorted(events, {}, kTime)) std::ranges::sort(events, {}, kTime);
  for (auto rest = events; !rest.empty();) {
    const auto first = std::ranges::adjacent_find(rest, {}, kTime);
    const auto end = std::find_if(
        first, rest.end(), [&](const SpooledEvent& event) { return event.time != first->time; });
    std::ranges::sort(first, end, {}, &SpooledEvent::offset);
    rest = {end, rest.end()};
  }
}

}  // namespace

class EventSpool::RunReader {
 public:
  RunReader(const EventSpool& spool, const Run& run) : spool_(spool), unread_(run) { load_next(); }

  bool done() const { return at_ == events_.size(); }
  const SpooledEvent& front() const { return events_[at_]; }
  void pop() {
    if (++at_ == events_.size() && !unread_.empty()) load_next();
  }

 private:
  void load_next() {
    spool_.load(unread_.front(), events_);
    unread_ = unread_.subspan(1);
    at_ = 0;
  }

  const EventSpool& spool_;
  std::span<const Piece> unread_;
  std::vector<SpooledEvent> events_;
  std::size_t at_ = 0;
};

void EventSpool::append(std::size_t lane, const SpooledEvent& event) {
  if (lane >= lanes_.size()) lanes_.resize(lane + 1);
  lanes_[lane].recent.push_back(event);
  if (++recent_ == kMostRecent) flush();
  if (lanes_[lane].recent.size() == kMostRecentInLane) set_aside(lanes_[lane]);
}

void EventSpool::flush() {
  for (Lane& lane : lanes_) {
    // A busy lane keeps its room; an idle one gives it back.
    if (lane.recent.empty()) {
      lane.recent.shrink_to_fit();
    } else {
      set_aside(lane);
    }
  }
}

void EventSpool::set_aside(Lane& lane) {
  sort_by_time(lane.recent);
  if (lane.runs.empty() || lane.recent.front().time < lane.latest) lane.runs.emplace_back();
  lane.latest = lane.recent.back().time;
  for (std::span rest = lane.recent; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kEventsInPiece);
    const std::size_t start = unwritten_.size();
    append_packed(rest.first(count), unwritten_);
    lane.runs.back().push_back({file_.size() + start, unwritten_.size() - start});
    rest = rest.subspan(count);
  }
  recent_ -= lane.recent.size();
  lane.recent.clear();
  if (unwritten_.size() < kMostUnwritten) return;
  file_.append(unwritten_);
  unwritten_.clear();
}

void EventSpool::load(const Piece& piece, std::vector<SpooledEvent>& events) const {
  if (piece.offset >= file_.size()) {
    return unpack(unwritten_.substr(piece.offset - file_.size(), piece.bytes), events);
  }
  std::string bytes(piece.bytes, 0);
  file_.read(piece.offset, bytes);
  unpack(std::move(bytes), events);
}

void EventSpool::read(std::size_t lane,
                      const std::function<void(std::span<SpooledEvent>)>& receive) const {
  if (lane >= lanes_.size()) return;
  std::vector<RunReader> runs;
  using Head = std::pair<std::int64_t, std::size_t>;  // A run's next time, and its number.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (const Run& run : lanes_[lane].runs) {
    const std::size_t number = runs.size();
    heads.emplace(runs.emplace_back(*this, run).front().time, number);
  }
  std::vector<SpooledEvent> merged;
  while (!heads.empty()) {
    const std::size_t number = heads.top().second;
    heads.pop();
    RunReader& run = runs[number];
    // Runs seldom overlap by much, so one leads for many events.
    const Head next = heads.empty() ? Head(INT64_MAX, runs.size()) : heads.top();
    for (; !run.done() && Head(run.front().time, number) < next; run.pop()) {
      merged.push_back(run.front());
      if (merged.size() < kEventsInPiece) continue;
      receive(merged);
      merged.clear();
    }
    if (!run.done()) heads.emplace(run.front().time, number);
  }
  receive(merged);
}

}  // namespace stint
