#include "report/heap/event_list.h"

#include <fmt/compile.h>

#include <array>
#include <memory>
#include <utility>

#include "analysis/heap/checks.h"

namespace stint {
namespace {

class EventLister : public HeapObserver {
 public:
  explicit EventLister(OutputFile& out) : out_(out) {}

  void released(std::uint64_t /*address*/, std::uint64_t size) override { released_ = size; }

  void replayed(const HeapEvent& event) override {
    const std::uint64_t released = std::exchange(released_, 0);
    if (!event.is_record()) return;
    const bool is_call = event.kind == HeapEvent::Kind::call;
    line_.clear();
    const fmt::appender line(line_);
    fmt::format_to(line, FMT_COMPILE("{}: {} {:#x} {} "), event.thread,
                   is_call ? name_of(event.function) : "thread_termination", event.address,
                   event.size);
    if (resizes(event.function)) {
      fmt::format_to(line, FMT_COMPILE("{:#x}"), event.argument);
    } else {
      fmt::format_to(line, FMT_COMPILE("{}"),
                     only_releases(event.function) ? released : event.argument);
    }
    if (event.timing != HeapEvent::Timing::untimed) append_duration(event.duration);
    line_.push_back('\n');
    out_.write({line_.data(), line_.size()});
  }

 private:
  // "2s:31us:7ns": parts that are zero are left out.
  void append_duration(Cost ns) {
    constexpr std::array<std::pair<Cost, std::string_view>, 4> kUnits = {
        {{1'000'000'000, "s"}, {1'000'000, "ms"}, {1'000, "us"}, {1, "ns"}}};
    char separator = ' ';
    for (const auto& [length, unit] : kUnits) {
      if (ns < length && (length > 1 || separator != ' ')) continue;
      fmt::format_to(fmt::appender(line_), FMT_COMPILE("{}{}{}"), std::exchange(separator, ':'),
                     ns / length, unit);
      ns %= length;
    }
  }

  OutputFile& out_;
  fmt::memory_buffer line_;
  std::uint64_t released_ = 0;
};

}  // namespace

std::vector<Warning> write_heap_events(const Heap& heap, OutputFile& out) {
  return replay_heap(heap, [&] { return std::make_unique<EventLister>(out); });
}

}  // namespace stint
