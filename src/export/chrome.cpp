// Chrome's Trace Event Format. Begin and end events, unlike complete ones, leave no doubt about
// how calls nest that share their times.
#include <fmt/compile.h>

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

class ChromeWriter final : public EventConsumer {
 public:
  ChromeWriter(const Profile& profile, OutputFile& out) : out_(out) {
    for (const Function& function : profile.functions) names_.push_back(json_string(function.name));
    const std::vector<Track> processes = process_tracks(profile);
    const std::vector<Track> threads = thread_tracks(profile);
    for (const Track& process : processes) {
      write_name("process_name", fmt::format(R"("pid":{},"tid":0)", process.id), process.name);
    }
    for (std::size_t index = 0; index < threads.size(); ++index) {
      const std::int32_t process = processes[profile.threads[index].process].id;
      owners_.push_back(fmt::format(R"("pid":{},"tid":{})", process, threads[index].id));
      write_name("thread_name", owners_.back(), threads[index].name);
    }
  }

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    open_event(R"({"ph":"B",)", thread, time, names_[function]);
    if (const auto* number = std::get_if<std::int64_t>(&detail)) {
      out_.print(R"(,"args":{{"detail":{}}})", *number);
    } else if (const auto* text = std::get_if<std::string_view>(&detail)) {
      out_.print(R"(,"args":{{"detail":{}}})", json_string(*text));
    }
    out_.write("}");
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost /*start*/,
             Ending /*ending*/) override {
    open_event(R"({"ph":"E",)", thread, time, names_[function]);
    out_.write("}");
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    open_event(R"({"ph":"i","s":"t",)", thread, time, json_string(name));
    out_.write("}");
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    if (!std::isfinite(value)) return;  // JSON cannot spell it.
    open_event(R"({"ph":"C",)", thread, time, json_string(name));
    out_.print(R"(,"args":{{"value":{}}}}})", value);
  }

 private:
  void separate() { out_.write(std::exchange(first_, false) ? "\n" : ",\n"); }

  void write_name(std::string_view kind, std::string_view owner, std::string_view name) {
    if (name.empty()) return;
    separate();
    out_.print(R"({{"ph":"M",{},"name":"{}","args":{{"name":{}}}}})", owner, kind,
               json_string(name));
  }

  void open_event(std::string_view start, ThreadId thread, Cost time, std::string_view name) {
    separate();
    out_.write(start);
    out_.write(owners_[thread]);
    std::array<char, 48> text;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    // The thousand keeps the fraction's leading zeros, and its digit makes way for the point.
    char* const point = fmt::format_to(text.data(), FMT_COMPILE(R"(,"ts":{})"), time / 1000);
    char* const end = fmt::format_to(point, FMT_COMPILE(R"({},"name":)"), 1000 + time % 1000);
    *point = '.';
    out_.write({text.data(), end});
    out_.write(name);
  }

  OutputFile& out_;
  std::vector<std::string> names_;
  std::vector<std::string> owners_;  // The pid and tid fields of each thread.
  bool first_ = true;
};

}  // namespace

void write_chrome(const Profile& profile, Trace& trace, OutputFile& out) {
  out.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
  ChromeWriter writer(profile, out);
  trace.stream(writer);
  out.write("\n]}\n");
}

}  // namespace stint
