#include "report/events/replay.h"

#include <algorithm>
#include <string>
#include <vector>

#include "report/wait_names.h"
#include "support/spool.h"
#include "support/text.h"

namespace stint {
namespace {

// Indenting further would make the listing grow with the square of the depth.
constexpr std::size_t kDeepestIndentedCall = 250;

class EventListing final : public EventConsumer {
 public:
  EventListing(const Profile& profile, const ReplayOptions& options, Timestamp origin, Cost last)
      : unit_(name_of(profile.unit)),
        origin_(options.relative ? 0 : origin),
        time_width_(
            std::max(fmt::format_int(origin_).size(), fmt::format_int(origin_ + last).size())),
        deepest_(options.depth == 0 ? SIZE_MAX : options.depth),
        depths_(profile.threads.size()) {
    for (const Function& function : profile.functions) names_.push_back(printable(function.name));
  }

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    if (start_line(thread, time, "begin ", names_[function])) {
      if (const auto* number = std::get_if<std::int64_t>(&detail)) append(" [{}]", *number);
      if (const auto* text = std::get_if<std::string_view>(&detail))
        append(" [{}]", printable(*text));
      end_line(thread);
    }
    ++depths_[thread];
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override {
    --depths_[thread];
    if (!start_line(thread, time, "end   ", names_[function])) return;
    append(" ({} {}{})", time - start, unit_,
           ending == Ending::returned ? ""
           : ending == Ending::cut    ? ", cut by the window"
                                      : ", unfinished");
    end_line(thread);
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    if (start_line(thread, time, "mark  ", printable(name))) end_line(thread);
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    if (!start_line(thread, time, "value ", printable(name))) return;
    append(" = {}", value);
    end_line(thread);
  }

  void wait(ThreadId thread, Cost time, Cost duration, WaitKind kind,
            std::span<const FunctionId> untimed) override {
    if (!start_line(thread, time, "wait  ", wait_name(kind).key)) return;
    append(" ({} {})", duration, unit_);
    append_frames(untimed);
    end_line(thread);
  }

  void sample(ThreadId thread, Cost time, Cost /*weight*/,
              std::span<const FunctionId> untimed) override {
    if (untimed.empty() || !start_line(thread, time, "sample", "")) return;
    append_frames(untimed);
    end_line(thread);
  }

  const Spool& lines() const { return lines_; }
  std::string_view unit() const { return unit_; }

 private:
  template <typename... Args>
  void append(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(line_), format, std::forward<Args>(args)...);
  }

  void append_frames(std::span<const FunctionId> frames) {
    for (const FunctionId& frame : frames)
      append("{}{}", &frame == frames.data() ? " in " : " > ", names_[frame]);
  }

  bool start_line(ThreadId thread, Cost time, std::string_view kind, std::string_view name) {
    const std::size_t depth = depths_[thread];
    if (depth >= deepest_) return false;
    line_.clear();
    append("{:>{}}  {:{}}", origin_ + time, time_width_, "",
           2 * std::min(depth, kDeepestIndentedCall));
    if (depth > kDeepestIndentedCall) append("[depth {}] ", depth);
    line_.append(kind);
    line_.append(name);
    return true;
  }

  void end_line(ThreadId thread) {
    line_.push_back('\n');
    lines_.append(thread, {line_.data(), line_.size()});
  }

  std::string_view unit_;
  Timestamp origin_;
  std::size_t time_width_;
  std::size_t deepest_;
  std::vector<std::size_t> depths_;
  std::vector<std::string> names_;
  fmt::memory_buffer line_;
  Spool lines_;
};

}  // namespace

void write_replay(const Profile& profile, Trace& trace, const ReplayOptions& options,
                  OutputFile& out) {
  const Cost first = trace.window().from;
  const Cost last = first + profile.elapsed;
  EventListing listing(profile, options, trace.origin(), last);
  trace.stream(listing);

  out.print("earliest {}, latest {}, difference {} {}\n", trace.origin() + first,
            trace.origin() + last, profile.elapsed, listing.unit());
  for (std::size_t index = 0; index < profile.threads.size(); ++index) {
    const Thread& thread = profile.threads[index];
    const Process& process = profile.processes[thread.process];
    out.print("\nthread {}", thread.id);
    if (!thread.name.empty()) out.print(" ({})", printable(thread.name));
    if (profile.processes.size() > 1) {
      out.print(" of process {}", process.id);
      if (!process.command.empty()) out.print(" ({})", printable(process.command));
    }
    out.write("\n");
    listing.lines().read(index, [&](std::string_view lines) { out.write(lines); });
  }
}

}  // namespace stint
