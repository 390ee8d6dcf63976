#include "model/loose_events.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/error.h"

namespace stint {
namespace {

using Kind = LooseEvent::Kind;

// What the fields of a Record hold.
constexpr std::uint32_t kNoLabel = (1U << 23) - 1;
constexpr std::uint64_t kFarthestOffset = (std::uint64_t{1} << 37) - 1;

constexpr unsigned bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }

}  // namespace

// Gives records to the builder, and settles the order of those that share a time.
class LooseEvents::Delivery {
 public:
  Delivery(const LooseEvents& events, Builder& builder) : events_(events), builder_(builder) {}

  void give(ThreadId thread, const Record& record) {
    builder_.at("offset", record.offset);
    const FunctionId function = function_of(record);
    switch (record.kind) {
      case Kind::begin:
        return builder_.enter(thread, record.time, function, detail_of(record));
      case Kind::end:
        return builder_.leave(thread, record.time, function);
      case Kind::complete:
        return builder_.call(thread, record.time, record.extent, function, detail_of(record));
      case Kind::mark:
        return builder_.mark(thread, record.time, events_.functions_[function].name);
      case Kind::counter:
        return builder_.counter(thread, record.time, events_.functions_[function].name,
                                std::bit_cast<double>(record.extent));
    }
  }

  // Ends go before begins, unless the two are one empty call. Of calls, the longest is outermost.
  void give_in_order(ThreadId thread, const Record& record) {
    if (record.time != time_) settle(thread);
    time_ = record.time;
    const FunctionId function = function_of(record);
    if (record.kind == Kind::complete) {
      completes_.push_back(record);
    } else if (record.kind == Kind::begin) {
      held_.push_back(record);
      last_begun_ = function;
      if (early_ends_.empty() || function_of(early_ends_.back()) != function) return;
      give_empty_call(thread, early_ends_.back());
      early_ends_.pop_back();
    } else if (record.kind != Kind::end) {
      if (held_.empty() && completes_.empty()) return give(thread, record);
      held_.push_back(record);
    } else if (last_begun_ && (function == Builder::kAnyFunction || function == *last_begun_)) {
      give_empty_call(thread, record);
    } else if (builder_.can_leave(thread, function)) {
      give(thread, record);
    } else {
      early_ends_.push_back(record);
    }
  }

  void settle(ThreadId thread) {
    if (completes_.size() > 1) {
      std::ranges::sort(completes_, [](const Record& a, const Record& b) {
        return a.extent != b.extent ? a.extent > b.extent : a.offset < b.offset;
      });
    }
    auto next = held_.begin();
    for (const Record& complete : completes_) {
      const auto comes_first = [&](const Record& held) {
        return held.kind == Kind::begin ? held.extent >= complete.extent
                                        : held.offset < complete.offset;
      };
      while (next != held_.end() && comes_first(*next)) give(thread, *next++);
      give(thread, complete);
    }
    while (next != held_.end()) give(thread, *next++);
    held_.clear();
    last_begun_.reset();
    completes_.clear();
    give_all(thread, early_ends_);
  }

 private:
  void give_empty_call(ThreadId thread, const Record& end) {
    give_all(thread, held_);
    last_begun_.reset();
    give(thread, end);
  }

  void give_all(ThreadId thread, std::vector<Record>& records) {
    for (const Record& record : records) give(thread, record);
    records.clear();
  }

  FunctionId function_of(const Record& record) const {
    if (record.detailed) return events_.details_[record.label].function();
    return record.label == kNoLabel ? Builder::kAnyFunction : FunctionId{record.label};
  }

  Detail detail_of(const Record& record) const {
    return record.detailed ? events_.details_[record.label].detail() : Detail{};
  }

  const LooseEvents& events_;
  Builder& builder_;
  Timestamp time_ = 0;
  std::vector<Record> held_;  // Begins, and the marks and counters that follow a start.
  std::optional<FunctionId> last_begun_;
  std::vector<Record> completes_;
  std::vector<Record> early_ends_;  // With nothing to close so far.
};

void LooseEvents::add(std::size_t lane, const LooseEvent& event) {
  static_assert(sizeof(Record) == 24);
  const bool starts_call = event.kind == Kind::begin || event.kind == Kind::complete;
  std::uint32_t label = kNoLabel;
  if (event.kind != Kind::end || !event.name.empty()) {
    label = names_.intern(event.name.empty() ? "(unnamed)" : event.name);
    if (label == kNoLabel) {
      throw Error("{}: offset {}: over {} distinct names", file_, event.offset, kNoLabel);
    }
  }
  const bool detailed = starts_call && event.detail.index() != 0 && details_.size() < kNoLabel;
  if (detailed) {
    details_.emplace_back(label, event.detail);
    label = static_cast<std::uint32_t>(details_.size() - 1);
  }
  const std::int64_t extent = event.kind == Kind::complete  ? event.duration
                              : event.kind == Kind::counter ? std::bit_cast<Cost>(event.value)
                                                            : event.task;
  if (event.offset > kFarthestOffset) throw Error("{}: it is over 128 GiB long", file_);
  const Record record{event.time, extent, event.offset, event.kind, detailed, label};
  spool_.append(lane, {reinterpret_cast<const char*>(&record), sizeof record});

  if (lane >= lanes_.size()) lanes_.resize(lane + 1);
  LaneState& state = lanes_[lane];
  state.kinds_at_latest =
      (event.time == state.latest ? state.kinds_at_latest : 0) | bit_of(event.kind);
  // Which of a begin and a complete call at one time is the outer shows only at the begin's end.
  constexpr unsigned kAmbiguous = bit_of(Kind::begin) | bit_of(Kind::complete);
  if (event.time < state.latest || (state.kinds_at_latest & kAmbiguous) == kAmbiguous) {
    state.in_order = false;
  }
  state.latest = event.time;
  ++state.size;
  earliest_ = std::min(earliest_.value_or(event.time), event.time);
  has_calls_ = has_calls_ || starts_call;
}

void LooseEvents::deliver(std::size_t lane, Builder& builder, ThreadId thread) const {
  Delivery delivery(*this, builder);
  for_each_in_order(lane, true, [&](std::span<const Record> records) {
    for (const Record& record : records) delivery.give_in_order(thread, record);
  });
  delivery.settle(thread);
}

void LooseEvents::deliver_tasks(std::size_t lane, Builder& builder,
                                const std::function<ThreadId()>& add_thread) const {
  Delivery delivery(*this, builder);
  absl::flat_hash_map<std::int64_t, ThreadId> running;
  std::vector<ThreadId> idle;
  for_each_in_order(lane, false, [&](std::span<const Record> records) {
    for (const Record& record : records) {
      const auto [task, started] = running.try_emplace(record.extent);
      if (started) {
        if (idle.empty()) idle.push_back(add_thread());
        task->second = idle.back();
        idle.pop_back();
      }
      delivery.give(task->second, record);
      if (builder.can_leave(task->second, Builder::kAnyFunction)) continue;
      idle.push_back(task->second);
      running.erase(task);
    }
  });
}

void LooseEvents::for_each_in_order(
    std::size_t lane, bool measure_begins,
    const std::function<void(std::span<const Record>)>& receive) const {
  const LaneState& state = lanes_[lane];
  std::vector<Record> records;
  if (!state.in_order) records.reserve(state.size);
  spool_.read(lane, [&](std::string_view block) {
    if (block.empty()) return;
    const std::size_t kept = state.in_order ? 0 : records.size();
    records.resize(kept + block.size() / sizeof(Record));
    std::memcpy(&records[kept], block.data(), block.size());
    if (state.in_order) receive(records);
  });
  if (state.in_order) return;

  std::ranges::sort(records, [](const Record& a, const Record& b) {
    return a.time != b.time ? a.time < b.time : a.offset < b.offset;
  });
  // A rough pairing is enough here: the lengths only rank calls that start together.
  std::vector<Record*> open;
  for (Record& record : measure_begins ? std::span(records) : std::span<Record>()) {
    if (record.kind == Kind::begin) {
      record.extent = std::numeric_limits<Cost>::max();
      open.push_back(&record);
    } else if (record.kind == Kind::end && !open.empty()) {
      Cost length = 0;
      if (!__builtin_sub_overflow(record.time, open.back()->time, &length)) {
        open.back()->extent = length;
      }
      open.pop_back();
    }
  }
  receive(records);
}

}  // namespace stint
