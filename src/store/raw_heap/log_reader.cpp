#include "store/raw_heap/log_reader.h"

#include <fcntl.h>

#include <algorithm>
#include <queue>

#include "support/descriptor.h"

namespace stint {
namespace {

using raw::HeapCode;
using raw::HeapRecord;

static_assert(static_cast<std::size_t>(HeapCode::strndup) + 1 == kHeapFunctions);

std::size_t words_in(HeapRecord record) {
  if (record.code() == HeapCode::thread) return 1;
  if (record.code() == HeapCode::stack) return 1 + 2 * record.size();
  const auto words = [&](std::uint64_t flag) { return record.has(flag) ? std::size_t{1} : 0; };
  return 2 + words(HeapRecord::kHasTime) + words(HeapRecord::kHasArgument) +
         words(HeapRecord::kHasDuration) + 2 * words(HeapRecord::kIsLarge);
}

}  // namespace

HeapLogReader::HeapLogReader(const std::string& path, const raw::Session& session,
                             bool is_collector)
    : file_(path, is_collector),
      session_(session),
      is_collector_(is_collector),
      ns_per_tick_(1e9 / static_cast<double>(session.ticks_per_second)) {}

const raw::Image* HeapLogReader::image() {
  const auto* header = file_.at<raw::Image>(0);
  return header != nullptr && header->magic == raw::kImageMagic ? header : nullptr;
}

raw::HeapLog* HeapLogReader::writable_log() {
  const raw::FileOffset offset = image() != nullptr ? current_value(image()->heap_log) : 0;
  return offset != 0 ? file_.at<raw::HeapLog>(offset) : nullptr;
}

void HeapLogReader::note_round() {
  if (is_collector_) __atomic_fetch_add(&writable_log()->collector_rounds, 1, __ATOMIC_RELAXED);
}

void HeapLogReader::find_new_lanes() {
  const raw::FileOffset newest = current_value(log()->newest_lane);
  for (raw::FileOffset offset = newest; offset > newest_lane_;) {
    const auto* lane = file_.at<raw::HeapLane>(offset);
    is_damaged_ |= lane == nullptr || lane->older_lane >= offset;
    if (is_damaged_) break;
    lanes_.push_back({.page = lane->first_page});
    pages_.insert(lane->first_page);
    offset = lane->older_lane;
  }
  newest_lane_ = newest;
}

void HeapLogReader::read(raw::Ticks until, const Sink& sink) {
  if (log() == nullptr) return;
  sink_ = &sink;
  note_round();
  find_new_lanes();
  clock_cost_ = log()->clock_cost;

  // The lane whose next event is earliest runs until it passes the runner-up.
  using Entry = std::pair<raw::Ticks, Lane*>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
  for (Lane& lane : lanes_)
    if (read_lane(lane, 0) && lane.time <= until) waiting.emplace(lane.time, &lane);
  while (!waiting.empty()) {
    Lane& lane = *waiting.top().second;
    waiting.pop();
    if (read_lane(lane, waiting.empty() ? until : waiting.top().first) && lane.time <= until)
      waiting.emplace(lane.time, &lane);
  }
  flush();
}

bool HeapLogReader::read_lane(Lane& lane, raw::Ticks until) {
  while (!is_damaged_) {
    auto* page = file_.at<raw::HeapPage>(lane.page);
    const raw::FileOffset next = page != nullptr ? current_value(page->next) : 0;
    const std::size_t used = page != nullptr ? current_value(page->used_words) : 0;
    // Without a collector no page is used twice, so a chain that turns back is a loop.
    is_damaged_ = page == nullptr || used > page->words.size() || used < lane.word ||
                  (!is_collector_ && next != 0 && next <= lane.page);
    if (is_damaged_) break;
    if (read_words(lane, {page->words.data(), used}, until)) return true;
    if (next == 0) break;
    if (is_collector_) __atomic_store_n(&page->is_read, 1, __ATOMIC_RELEASE);
    lane.page = next;
    pages_.insert(next);
    lane.word = 0;
    note_round();
  }
  return false;
}

[[gnu::always_inline]] inline const std::uint64_t* HeapLogReader::read_call(
    Lane& lane, const std::uint64_t* next) {
  const HeapRecord record{*next++};
  HeapEvent& event = batch_[batched_];
  event.address = *next++;
  if (record.has(HeapRecord::kHasTime)) ++next;
  if (lane.time > latest_ticks_) {
    latest_ticks_ = lane.time;
    const auto ticks = static_cast<double>(static_cast<Cost>(lane.time - session_.start));
    latest_time_ = static_cast<Cost>(std::clamp(ticks * ns_per_tick_, 0.0, 1e18));
  }
  event.time = latest_time_;
  event.argument = record.has(HeapRecord::kHasArgument) ? *next++ : 0;
  event.duration = 0;
  event.timing = HeapEvent::Timing::untimed;
  if (record.has(HeapRecord::kHasDuration)) [[unlikely]] {
    const auto ticks = static_cast<double>(static_cast<Cost>(*next++ - clock_cost_));
    event.duration = static_cast<Cost>(std::clamp(ticks * ns_per_tick_ + 0.5, 0.0, 1e18));
    event.timing = record.has(HeapRecord::kTimedAtRandom) ? HeapEvent::Timing::timed_at_random
                                                          : HeapEvent::Timing::timed;
  }
  event.size = record.size();
  event.usable = record.slack() == 0 ? 0 : event.size + record.slack() - 1;
  if (record.has(HeapRecord::kIsLarge)) [[unlikely]] {
    event.size = *next++;
    event.usable = *next++;
  }
  event.stack = record.stack() < lane.stacks.size() ? lane.stacks[record.stack()] : kNoStack;
  event.thread = lane.thread;

  event.kind = HeapEvent::Kind::call;
  if (static_cast<std::size_t>(record.code()) < kHeapFunctions) [[likely]] {
    lane.last_function = static_cast<HeapFunction>(record.code());
  } else if (record.code() == HeapCode::resize_begun) {
    event.kind = HeapEvent::Kind::resize_begun;
  } else {
    event.kind = HeapEvent::Kind::release_timed;
  }
  event.function = lane.last_function;
  // The record's slack counts from all of calloc's elements.
  if (event.function == HeapFunction::calloc && record.slack() != 0)
    event.usable += event.bytes() - event.size;
  if (++batched_ == batch_.size()) flush();
  return next;
}

bool HeapLogReader::read_words(Lane& lane, std::span<const std::uint64_t> words, raw::Ticks until) {
  const std::uint64_t* next = words.data() + lane.word;
  const std::uint64_t* const end = words.data() + words.size();
  bool is_later = false;
  while (next != end) {
    const HeapRecord record{*next};
    const auto left = static_cast<std::size_t>(end - next);
    const bool is_call = record.code() < HeapCode::thread;
    if ((left < HeapRecord::kMostCallWords || !is_call) && words_in(record) > left) [[unlikely]] {
      is_damaged_ = true;
      break;
    }
    if (is_call) [[likely]] {
      if (record.has(HeapRecord::kHasTime)) lane.time = std::max(lane.time, next[2]);
      is_later = lane.time > until;
      if (is_later) break;
      next = read_call(lane, next);
      continue;
    }
    if (record.code() == HeapCode::thread) {
      lane.thread = static_cast<std::int32_t>(record.size());
    } else {
      define_stack(lane, record.stack(),
                   {reinterpret_cast<const raw::HeapLogFrame*>(next + 1), record.size()});
    }
    next += words_in(record);
  }
  lane.word = next - words.data();
  return is_later;
}

std::uint32_t HeapLogReader::intern(const RawHeapFrame& frame) {
  const auto [entry, is_new] = frame_ids_.try_emplace(
      {frame.scope_name, frame.code.owner, frame.code.address}, frames_.size());
  if (is_new) frames_.push_back(frame);
  return entry->second;
}

void HeapLogReader::define_stack(Lane& lane, std::uint32_t number,
                                 std::span<const raw::HeapLogFrame> frames) {
  StackId stack = kNoStack;
  std::size_t depth = 0;
  for (std::size_t index = frames.size(); index-- > 0; ++depth) {
    RawHeapFrame frame{0, frames[index]};
    if (index > 0 && frames[index - 1].address == raw::HeapLogFrame::kScope)
      frame.scope_name = frames[--index].owner;
    // A new stack mostly differs from the last only at its inner end.
    if (depth == lane.last_path.size() || lane.last_path[depth].first != frame) {
      lane.last_path.resize(depth);
      lane.last_path.emplace_back(frame, stacks_.intern({stack, intern(frame)}));
    }
    stack = lane.last_path[depth].second;
  }
  if (number >= lane.stacks.size()) lane.stacks.resize(number + 1, kNoStack);
  lane.stacks[number] = stack;
}

void HeapLogReader::discard_pages(const std::string& path) const {
  if (!is_collector_ || is_damaged_) return;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  for (const raw::FileOffset page : pages_) {
    fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(page),
              sizeof(raw::HeapPage));
  }
}

void HeapLogReader::flush() {
  if (batched_ != 0) (*sink_)({batch_.data(), std::exchange(batched_, 0)});
}

}  // namespace stint
