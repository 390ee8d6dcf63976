#pragma once

#include <fmt/format.h>

#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "model/events.h"
#include "model/profile.h"

namespace stint {

// Writes down each thread's events, and throws if they break EventConsumer's promises.
class EventLog final : public EventConsumer {
 public:
  explicit EventLog(const Profile& profile) : profile_(profile) {}

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    const auto* number = std::get_if<std::int64_t>(&detail);
    const auto* text = std::get_if<std::string_view>(&detail);
    add(thread, time,
        fmt::format("enter {} {} {} {}", profile_.functions.at(function).name, detail.index(),
                    number != nullptr ? *number : 0, text != nullptr ? *text : ""));
    open_[thread].emplace_back(function, time);
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost start,
             Ending /*ending*/) override {
    auto& open = open_[thread];
    require(!open.empty() && open.back() == std::pair(function, start), "calls must nest");
    open.pop_back();
    add(thread, time, "leave");
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    add(thread, time, fmt::format("mark {}", name));
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    add(thread, time, fmt::format("counter {} {}", name, value));
  }

  // By the threads' names.
  const std::map<std::string, std::vector<std::string>>& finish() const {
    for (const auto& [thread, open] : open_) require(open.empty(), "every call must end");
    return lines_;
  }

 private:
  static void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
  }

  void add(ThreadId thread, Cost time, const std::string& event) {
    const Thread& owner = profile_.threads.at(thread);
    require(time >= now_[thread], "time must not decrease");
    require(time >= owner.start && time <= owner.end, "events must lie within their thread");
    now_[thread] = time;
    lines_[owner.name].push_back(fmt::format("{} {}", time, event));
  }

  const Profile& profile_;
  std::map<ThreadId, Cost> now_;
  std::map<ThreadId, std::vector<std::pair<FunctionId, Cost>>> open_;
  std::map<std::string, std::vector<std::string>> lines_;
};

}  // namespace stint
