#include "cli/input.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "cli/input_formats.h"
#include "cli/typed_time.h"
#include "model/trace.h"
#include "record/session.h"
#include "report/warnings.h"
#include "store/raw_recording.h"
#include "store/timeline/recording_file.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint::cli {
namespace {

TypedTime parse_time(std::string_view option, std::string_view text, Cost absent) {
  if (text.empty()) return {absent, {}};
  if (const std::optional<TypedTime> time = parse_typed_time(text)) return *time;
  throw Error("{} {}: give a time from the start with its unit: ns, us, ms, s, min, h or ticks",
              option, printable(text));
}

void check_usable(const Profile& profile, const std::string& name) {
  const auto has_data = [](const Thread& thread) {
    return !thread.nodes.empty() || !thread.marks.empty() || !thread.counters.empty();
  };
  if (profile.heap || std::ranges::any_of(profile.threads, has_data)) return;
  if (profile.warnings.empty()) throw Error("{}: offset 0: it holds no calls or samples", name);
  throw Error("{}: {}; nothing in the file is usable", name,
              printable(profile.warnings.front().message));
}

}  // namespace

std::vector<Option> input_options(InputOptions& options) {
  std::vector<std::string> formats = {"auto"};
  for (const InputFormat& format : input_formats()) formats.emplace_back(format.name);
  return {
      {"--from", &options.from, "Start here, counted from the start: 1.5ms, 2s", "TIME"},
      {"--to", &options.to, "End here; calls that cross either edge are cut", "TIME"},
      {"--input-format", &options.format, "Read FILE as this format", "FORMAT", formats},
      {"--only-events", &options.only_events, "Keep only these events of a coreprof file",
       "ID,..."},
  };
}

Input::Input(const std::string& path, const InputOptions& options, Events events) {
  const TypedTime from = parse_time("--from", options.from, Window{}.from);
  const TypedTime to = parse_time("--to", options.to, Window{}.to);
  if (from.amount >= to.amount) throw Error("--to must be later than --from");

  const Window window{from.amount, to.amount};
  std::optional<TraceRequest> timeline;
  if (events == Events::wanted || options.has_window())
    timeline.emplace(TraceRequest{window, profile_.warnings});

  if (const std::string folder = locate_recording(path); is_raw_recording(folder)) {
    name_ = path;
    OpenRecording recording = open_raw_recording(folder, name_, timeline);
    profile_ = std::move(recording.profile);
    trace_ = std::move(recording.trace);
    if (options.has_window()) profile_ = trace().summarize();
    return;
  }

  bytes_ = std::make_unique<ByteStream>(path);
  name_ = bytes_->name();
  const InputFormat& format = format_of(*bytes_, options);
  if (!options.only_events.empty() && format.name != "coreprof") {
    throw Error("{}: --only-events applies to coreprof files alone", name_);
  }
  Opened opened = format.open({path, options, *bytes_, events == Events::wanted, timeline});
  trace_ = std::move(opened.timeline);
  if (opened.events) {
    trace_ = std::make_unique<ImportedTrace>(name_, std::move(opened.events), window);
  }
  const bool windowed = options.has_window();
  profile_ = opened.profile && !windowed ? std::move(*opened.profile) : trace().summarize();

  if (from.unit.value_or(profile_.unit) != profile_.unit ||
      to.unit.value_or(profile_.unit) != profile_.unit) {
    throw Error("{}: give --from and --to in {}", name_,
                profile_.unit == Unit::ticks ? "ticks, as in 500ticks: the file has no time base"
                                             : "a unit of time, as in 1.5ms");
  }
  if (!bytes_->damage().empty()) {
    std::erase_if(profile_.warnings, [](const Warning& known) { return known.kind == "cut_file"; });
    profile_.warnings.insert(profile_.warnings.begin(), {"cut_file", 1, bytes_->damage()});
  }
  if (format.name != "stint" && !windowed) check_usable(profile_, name_);
  if (events == Events::unwanted) trace_.reset();
}

Input::~Input() = default;

Trace& Input::trace() {
  if (trace_) return *trace_;
  throw Error(
      "{}: it holds sums but no events in time; record with: stint run --timeline -- COMMAND",
      name_);
}

Profile load_whole_profile(const std::string& path, const InputOptions& options) {
  constexpr std::array<std::string_view, 5> kDamage = {"cut_file", "damaged_chunk", "damaged_file",
                                                       "bad_line", "bad_event"};
  Profile profile = load_profile(path, options);
  for (const Warning& warning : profile.warnings) {
    if (std::ranges::count(kDamage, warning.kind) == 0) continue;
    const std::string_view cause =
        std::string_view(warning.message).substr(0, warning.message.find(';'));
    throw Error("{}: {}; a damaged file cannot be merged or gated on", printable(path),
                printable(cause));
  }
  return profile;
}

void print_warnings(const std::vector<Warning>& warnings) {
  end_progress();
  for (const Warning& warning : warnings) {
    fmt::print(stderr, "stint: warning: {}\n", warning_text(warning));
  }
}

void check_not_input(const std::string& output, const std::string& input) {
  if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
    throw Error("{}: the output would replace its own input", printable(output));
  }
}

}  // namespace stint::cli
