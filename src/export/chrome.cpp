// Chrome's Trace Event Format. Begin and end events, unlike complete ones, leave no doubt about
// how calls nest that share their times.
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "export/formats.h"
#include "export/tracks.h"
#include "support/json_writer.h"

namespace stint {
namespace {

// Each event is closed by what follows it, so that most take only two writes.
class ChromeWriter final : public EventConsumer {
 public:
  ChromeWriter(const Profile& profile, OutputFile& out) : out_(out) {
    out_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
    for (const Function& function : profile.functions) names_.push_back(json_string(function.name));
    const std::vector<Track> processes = process_tracks(profile);
    const std::vector<Track> threads = thread_tracks(profile);
    for (const Track& process : processes) {
      write_name("process_name", fmt::format(R"("pid":{},"tid":0)", process.id), process.name);
    }
    for (std::size_t index = 0; index < threads.size(); ++index) {
      const std::int32_t process = processes[profile.threads[index].process].id;
      const std::string owner = fmt::format(R"("pid":{},"tid":{})", process, threads[index].id);
      write_name("thread_name", owner, threads[index].name);
      Head& head = heads_.emplace_back();
      head.time_at =
          fmt::format_to(head.text.data(), R"({}?",{},"ts":)", kOpening, owner) - head.text.data();
    }
  }

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    open_event('B', thread, time, names_[function]);
    if (const auto* number = std::get_if<std::int64_t>(&detail)) {
      out_.print(R"(,"args":{{"detail":{}}})", *number);
    } else if (const auto* text = std::get_if<std::string_view>(&detail)) {
      out_.print(R"(,"args":{{"detail":{}}})", json_string(*text));
    }
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost /*start*/,
             Ending /*ending*/) override {
    open_event('E', thread, time, names_[function]);
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    open_event('i', thread, time, json_string(name));
    out_.write(R"(,"s":"t")");
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    if (!std::isfinite(value)) return;  // JSON cannot spell it.
    open_event('C', thread, time, json_string(name));
    out_.print(R"(,"args":{{"value":{}}})", value);
  }

  void finish() { out_.write(any_event_ ? "}\n]}\n" : "]}\n"); }

 private:
  static constexpr std::string_view kOpening = "},\n{\"ph\":\"";

  // A thread's latest event up to its name. The next differs only in its phase and time.
  struct Head {
    std::array<char, 96> text{};
    std::ptrdiff_t time_at = 0;
    std::ptrdiff_t fraction_at = 0;
    Cost microseconds = -1;
  };

  void write_opening(std::string_view text) {
    out_.write(std::exchange(any_event_, true) ? text : text.substr(text.find('\n')));
  }

  void write_name(std::string_view kind, std::string_view owner, std::string_view name) {
    if (name.empty()) return;
    write_opening(fmt::format(R"({}M",{},"name":"{}","args":{{"name":{}}})", kOpening, owner, kind,
                              json_string(name)));
  }

  void open_event(char phase, ThreadId thread, Cost time, std::string_view name) {
    constexpr std::string_view kAfterMicroseconds = R"(.000,"name":)";
    Head& head = heads_[thread];
    char* const text = head.text.data();
    text[kOpening.size()] = phase;
    if (std::exchange(head.microseconds, time / 1000) != time / 1000) {
      head.fraction_at = fmt::format_to(text + head.time_at, FMT_COMPILE("{}"), time / 1000) - text;
      std::ranges::copy(kAfterMicroseconds, text + head.fraction_at);
    }
    const auto ns = static_cast<unsigned>(time % 1000);
    text[head.fraction_at + 1] = static_cast<char>('0' + ns / 100);
    text[head.fraction_at + 2] = static_cast<char>('0' + ns / 10 % 10);
    text[head.fraction_at + 3] = static_cast<char>('0' + ns % 10);
    write_opening({text, head.fraction_at + kAfterMicroseconds.size()});
    out_.write(name);
  }

  OutputFile& out_;
  std::vector<std::string> names_;
  std::vector<Head> heads_;  // By thread.
  bool any_event_ = false;
};

}  // namespace

void write_chrome(const Profile& profile, Trace& trace, OutputFile& out) {
  ChromeWriter writer(profile, out);
  trace.stream(writer);
  writer.finish();
}

}  // namespace stint
