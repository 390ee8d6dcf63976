#include "report/events/replay.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "report/wait_names.h"
#include "support/spool.h"
#include "support/text.h"

namespace stint {
namespace {

// Indenting further would make the listing grow with the square of the depth.
constexpr std::size_t kDeepestIndentedCall = 250;

// All of a line but its trailing text. Names are long, so lines wait for their turn in this form.
struct ReplayLine {
  enum class Kind : std::uint8_t { begin, end, other };

  Cost time = 0;
  Cost duration = 0;
  FunctionId function = 0;
  std::uint32_t depth = 0;
  std::uint32_t text_bytes = 0;
  Kind kind = Kind::other;
};

class LinePrinter {
 public:
  LinePrinter(const Profile& profile, Timestamp origin, Cost last, OutputFile& out)
      : out_(out),
        origin_(origin),
        time_width_(
            std::max(fmt::format_int(origin).size(), fmt::format_int(origin + last).size())),
        unit_(fmt::format(" {}", name_of(profile.unit))),
        spaces_(time_width_ + 2 + 2 * kDeepestIndentedCall, ' ') {
    for (const Function& function : profile.functions) names_.push_back(printable(function.name));
  }

  const std::string& name(FunctionId function) const { return names_[function]; }

  void print(const ReplayLine& line, std::string_view text) {
    const fmt::format_int time(origin_ + line.time);
    out_.write({spaces_.data(), time_width_ - std::min(time.size(), time_width_)});
    out_.write({time.data(), time.size()});
    out_.write({spaces_.data(), 2 + 2 * std::min<std::size_t>(line.depth, kDeepestIndentedCall)});
    if (line.depth > kDeepestIndentedCall) out_.print("[depth {}] ", line.depth);
    if (line.kind != ReplayLine::Kind::other) {
      out_.write(line.kind == ReplayLine::Kind::begin ? "begin " : "end   ");
      out_.write(names_[line.function]);
    }
    if (line.kind == ReplayLine::Kind::end) {
      const fmt::format_int duration(line.duration);
      out_.write(" (");
      out_.write({duration.data(), duration.size()});
      out_.write(unit_);
    }
    out_.write(text);
    out_.write(line.kind == ReplayLine::Kind::end ? ")\n" : "\n");
  }

 private:
  OutputFile& out_;
  Timestamp origin_;
  std::size_t time_width_;
  std::string unit_;
  std::string spaces_;
  std::vector<std::string> names_;
};

// Prints the first thread's events as they come, and keeps those of the others.
class EventListing final : public EventConsumer {
 public:
  EventListing(const Profile& profile, const ReplayOptions& options, LinePrinter& printer)
      : printer_(printer),
        unit_(name_of(profile.unit)),
        deepest_(options.depth == 0 ? SIZE_MAX : options.depth),
        depths_(profile.threads.size()) {}

  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override {
    std::string text;
    if (const auto* number = std::get_if<std::int64_t>(&detail))
      text = fmt::format(" [{}]", *number);
    if (const auto* words = std::get_if<std::string_view>(&detail)) {
      text = fmt::format(" [{}]", printable(*words));
    }
    add(thread, {.time = time, .function = function, .kind = ReplayLine::Kind::begin}, text);
    ++depths_[thread];
  }

  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override {
    --depths_[thread];
    add(thread,
        {.time = time,
         .duration = time - start,
         .function = function,
         .kind = ReplayLine::Kind::end},
        ending == Ending::returned ? ""
        : ending == Ending::cut    ? ", cut by the window"
                                   : ", unfinished");
  }

  void mark(ThreadId thread, Cost time, std::string_view name) override {
    add(thread, {.time = time}, "mark  " + printable(name));
  }

  void counter(ThreadId thread, Cost time, std::string_view name, double value) override {
    add(thread, {.time = time}, fmt::format("value {} = {}", printable(name), value));
  }

  void wait(ThreadId thread, Cost time, Cost duration, WaitKind kind,
            std::span<const FunctionId> untimed) override {
    add(thread, {.time = time},
        fmt::format("wait  {} ({} {}){}", wait_name(kind).key, duration, unit_, place(untimed)));
  }

  void sample(ThreadId thread, Cost time, Cost /*weight*/,
              std::span<const FunctionId> untimed) override {
    if (!untimed.empty()) add(thread, {.time = time}, "sample" + place(untimed));
  }

  void print_kept(std::size_t thread) const {
    kept_.read(thread, [&](std::string_view bytes) {
      for (ReplayLine line; !bytes.empty(); bytes.remove_prefix(sizeof line + line.text_bytes)) {
        std::memcpy(&line, bytes.data(), sizeof line);
        printer_.print(line, bytes.substr(sizeof line, line.text_bytes));
      }
    });
  }

 private:
  std::string place(std::span<const FunctionId> frames) const {
    std::string text;
    for (const FunctionId frame : frames)
      text += (text.empty() ? " in " : " > ") + printer_.name(frame);
    return text;
  }

  void add(ThreadId thread, ReplayLine line, std::string_view text) {
    line.depth = depths_[thread];
    if (line.depth >= deepest_) return;
    if (thread == 0) return printer_.print(line, text);
    line.text_bytes = static_cast<std::uint32_t>(text.size());
    record_.assign(reinterpret_cast<const char*>(&line), sizeof line).append(text);
    kept_.append(thread, record_);
  }

  LinePrinter& printer_;
  std::string_view unit_;
  std::size_t deepest_;
  std::vector<std::uint32_t> depths_;
  std::string record_;
  Spool kept_;
};

}  // namespace

void write_replay(const Profile& profile, Trace& trace, const ReplayOptions& options,
                  OutputFile& out) {
  const Cost first = trace.window().from;
  const Cost last = first + profile.elapsed;
  LinePrinter printer(profile, options.relative ? 0 : trace.origin(), last, out);
  EventListing listing(profile, options, printer);

  out.print("earliest {}, latest {}, difference {} {}\n", trace.origin() + first,
            trace.origin() + last, profile.elapsed, name_of(profile.unit));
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
    if (index == 0) trace.stream(listing);
    listing.print_kept(index);
  }
}

}  // namespace stint
