// The half of LooseEvents that gives its events to a Builder.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "model/loose_events.h"

namespace stint {

// Settles the order of events that share a time.
class LooseEvents::Delivery {
 public:
  Delivery(const LooseEvents& source, Builder& builder) : source_(source), builder_(builder) {}

  void give(ThreadId thread, const SpooledEvent& event) {
    builder_.at("offset", event.offset);
    const FunctionId function = function_of(event);
    switch (event.kind) {
      case EventKind::begin:
        return builder_.enter(thread, event.time, function, detail_of(event));
      case EventKind::end:
        return builder_.leave(thread, event.time, function);
      case EventKind::complete:
        return builder_.call(thread, event.time, event.extent, function, detail_of(event));
      case EventKind::mark:
        return builder_.mark(thread, event.time, source_.functions_[function].name);
      case EventKind::counter:
        return builder_.counter(thread, event.time, source_.functions_[function].name,
                                std::bit_cast<double>(event.extent));
    }
  }

  void give_in_order(ThreadId thread, std::span<const SpooledEvent> events) {
    for (std::size_t at = 0; at < events.size(); ++at) {
      const SpooledEvent& event = events[at];
      const bool follows_tie = unsettled_ && event.time == time_;
      if (unsettled_ && !follows_tie) settle(thread);
      if (!follows_tie && at + 1 < events.size() && events[at + 1].time != event.time) {
        give(thread, event);
      } else {
        give_tied(thread, event);
      }
    }
  }

  // Ends go before begins, unless the two are one empty call. Of calls, the longest is outermost.
  void give_tied(ThreadId thread, const SpooledEvent& event) {
    unsettled_ = true;
    time_ = event.time;
    const FunctionId function = function_of(event);
    if (event.kind == EventKind::complete) {
      completes_.push_back(event);
    } else if (event.kind == EventKind::begin) {
      held_.push_back(event);
      last_begun_ = function;
      if (early_ends_.empty() || function_of(early_ends_.back()) != function) return;
      give_empty_call(thread, early_ends_.back());
      early_ends_.pop_back();
    } else if (event.kind != EventKind::end) {
      if (held_.empty() && completes_.empty()) return give(thread, event);
      held_.push_back(event);
    } else if (last_begun_ && (function == Builder::kAnyFunction || function == *last_begun_)) {
      give_empty_call(thread, event);
    } else if (builder_.can_leave(thread, function)) {
      give(thread, event);
    } else {
      early_ends_.push_back(event);
    }
  }

  void settle(ThreadId thread) {
    unsettled_ = false;
    if (completes_.size() > 1) {
      std::ranges::sort(completes_, [](const SpooledEvent& a, const SpooledEvent& b) {
        return a.extent != b.extent ? a.extent > b.extent : a.offset < b.offset;
      });
    }
    auto next = held_.begin();
    for (const SpooledEvent& complete : completes_) {
      const auto comes_first = [&](const SpooledEvent& held) {
        return held.kind == EventKind::begin ? held.extent >= complete.extent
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
  void give_empty_call(ThreadId thread, const SpooledEvent& end) {
    give_all(thread, held_);
    last_begun_.reset();
    give(thread, end);
  }

  void give_all(ThreadId thread, std::vector<SpooledEvent>& events) {
    for (const SpooledEvent& event : events) give(thread, event);
    events.clear();
  }

  FunctionId function_of(const SpooledEvent& event) const {
    return event.detailed ? source_.details_[event.label].function() : event.label;
  }

  Detail detail_of(const SpooledEvent& event) const {
    return event.detailed ? source_.details_[event.label].detail() : Detail{};
  }

  const LooseEvents& source_;
  Builder& builder_;
  bool unsettled_ = false;  // More events may come at `time_`.
  Timestamp time_ = 0;
  std::vector<SpooledEvent> held_;  // Begins, and the marks and counters that follow a start.
  std::optional<FunctionId> last_begun_;
  std::vector<SpooledEvent> completes_;
  std::vector<SpooledEvent> early_ends_;  // With nothing to close so far.
};

void LooseEvents::deliver(std::size_t lane, Builder& builder, ThreadId thread) const {
  Delivery delivery(*this, builder);
  const std::vector<Cost> lengths = lengths_of_begins(lane);
  auto length = lengths.begin();
  spool_.read(lane, [&](std::span<SpooledEvent> events) {
    for (auto event = events.begin(); event != events.end() && length != lengths.end(); ++event) {
      if (event->kind == EventKind::begin) event->extent = *length++;
    }
    delivery.give_in_order(thread, events);
  });
  delivery.settle(thread);
}

void LooseEvents::deliver_tasks(std::size_t lane, Builder& builder,
                                const std::function<ThreadId()>& add_thread) const {
  Delivery delivery(*this, builder);
  absl::flat_hash_map<std::int64_t, ThreadId> running;
  std::vector<ThreadId> idle;
  spool_.read(lane, [&](std::span<const SpooledEvent> events) {
    for (const SpooledEvent& event : events) {
      const auto [task, started] = running.try_emplace(event.extent);
      if (started) {
        if (idle.empty()) idle.push_back(add_thread());
        task->second = idle.back();
        idle.pop_back();
      }
      delivery.give(task->second, event);
      if (builder.can_leave(task->second, Builder::kAnyFunction)) continue;
      idle.push_back(task->second);
      running.erase(task);
    }
  });
}

}  // namespace stint
