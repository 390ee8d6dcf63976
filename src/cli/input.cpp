#include "cli/input.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <set>

#include "cli/input_formats.h"
#include "cli/typed_time.h"
#include "model/trace.h"
#include "record/session.h"
#include "report/warnings.h"
#include "store/raw_recording.h"
#include "store/timeline/recording_file.h"
#include "support/error.h"
#include "support/links.h"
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

bool has_figures_to_show(const Profile& profile) {
  return profile.heap || std::ranges::any_of(profile.threads, [](const Thread& thread) {
           return !thread.nodes.empty() || !thread.marks.empty() || !thread.counters.empty();
         });
}

// Whether anything is usable outside a window, too.
bool has_usable_events(EventSource& source, const std::string& name) {
  struct Witness final : EventConsumer {
    void enter(ThreadId, Cost, FunctionId, const Detail&) override { any = true; }
    void mark(ThreadId, Cost, std::string_view) override { any = true; }
    void counter(ThreadId, Cost, std::string_view, double) override { any = true; }
    bool any = false;
  } witness;
  Builder builder(name, witness, std::nullopt);
  source.read(builder);
  return witness.any;
}

Error nothing_usable_in(const Profile& profile, const std::string& name) {
  if (profile.warnings.empty()) return Error("{}: offset 0: it holds no calls or samples", name);
  return Error("{}: {}; nothing in the file is usable", name,
               printable(profile.warnings.front().message));
}

// A window has no count for a demoted function, but its figures must still show as estimates.
// Returns the names of all such functions.
std::vector<std::string> carry_over_demotions(const Profile& whole, Profile& window) {
  std::set<std::string> names;
  for (std::size_t id = 0; id < whole.threads.size(); ++id) {
    absl::flat_hash_map<FunctionId, std::uint64_t> untimed;
    for (const FunctionCalls& calls : whole.threads[id].functions) {
      if (calls.untimed == 0) continue;
      untimed[calls.function] = calls.untimed;
      names.insert(whole.functions[calls.function].name);
    }
    // Only those with timed calls in the window could pass for measured.
    for (FunctionCalls& calls : window.threads[id].functions)
      calls.untimed = untimed[calls.function];
  }
  return {names.begin(), names.end()};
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

  const std::string folder = locate_recording(path);
  if (!is_raw_recording(folder)) bytes_ = std::make_unique<ByteStream>(path);
  name_ = bytes_ ? bytes_->name() : printable(path);
  const InputFormat* format = bytes_ ? &format_of(*bytes_, options) : nullptr;
  const std::string_view format_name = format != nullptr ? format->name : "stint";
  provenance_ = format_name == "stint" ? Provenance::recorded : Provenance::imported;
  if (!options.only_events.empty() && format_name != "coreprof") {
    throw Error("{}: --only-events applies to coreprof files alone", name_);
  }
  Opened opened;
  if (format != nullptr) {
    opened = format->open({path, options, *bytes_, events == Events::wanted, timeline});
  } else {
    OpenRecording recording = open_raw_recording(folder, name_, timeline);
    opened = {std::move(recording.profile), nullptr, std::move(recording.trace)};
  }
  trace_ = std::move(opened.timeline);
  EventSource* const source = opened.events.get();
  if (opened.events) {
    trace_ = std::make_unique<ImportedTrace>(name_, std::move(opened.events), window);
  }
  const bool windowed = options.has_window();
  profile_ = opened.profile && !windowed ? std::move(*opened.profile) : trace().summarize();
  if (opened.profile && windowed) uncounted_ = carry_over_demotions(*opened.profile, profile_);

  if (from.unit.value_or(profile_.unit) != profile_.unit ||
      to.unit.value_or(profile_.unit) != profile_.unit) {
    throw Error("{}: give --from and --to in {}", name_,
                profile_.unit == Unit::ticks ? "ticks, as in 500ticks: the file has no time base"
                                             : "a unit of time, as in 1.5ms");
  }
  if (bytes_ && !bytes_->damage().empty()) {
    std::erase_if(profile_.warnings, [](const Warning& known) { return known.kind == "cut_file"; });
    profile_.warnings.insert(profile_.warnings.begin(), {"cut_file", 1, bytes_->damage()});
  }
  if (provenance_ == Provenance::imported && !has_figures_to_show(profile_) &&
      !(windowed && source != nullptr && has_usable_events(*source, name_))) {
    throw nothing_usable_in(profile_, name_);
  }
  if (events == Events::unwanted) trace_.reset();
}

Input::~Input() = default;

Trace& Input::trace() {
  if (trace_) return *trace_;
  throw Error(
      "{}: it holds sums but no events in time; record with: stint run --timeline -- COMMAND",
      name_);
}

void Input::require_whole() const {
  if (const Warning* damage = first_damage(profile_.warnings, provenance_)) {
    throw Error("{}: {}; a damaged file cannot be merged or gated on", name_,
                printable(damage->message.substr(0, damage->message.find(';'))));
  }
}

void Input::require_heap() const {
  if (profile_.heap) return;
  const std::vector<Warning>& warnings = profile_.warnings;
  const auto refusal = std::ranges::find(warnings, "heap_not_recorded", &Warning::kind);
  const Warning* cause = refusal != warnings.end() ? &*refusal : nullptr;
  if (cause == nullptr && provenance_ == Provenance::recorded) {
    cause = first_damage(warnings, provenance_);
  }
  throw Error("{}: it holds no heap data{}", name_,
              cause != nullptr ? ": " + printable(cause->message)
                               : "; record with: stint run --heap -- COMMAND");
}

void refuse_window_on_heap(const InputOptions& options) {
  if (options.has_window()) {
    throw Error("heap figures are known only for the whole run; leave out --from and --to");
  }
}

void print_warnings(const std::vector<Warning>& warnings) {
  end_progress();
  for (const Warning& warning : warnings) {
    fmt::print(stderr, "stint: warning: {}\n", warning_text(warning));
  }
}

void check_not_input(const std::string& output, const std::string& input) {
  if (output != "-" && would_replace(output, input == "-" ? "/dev/stdin" : input)) {
    throw Error("{}: the output would replace its own input", printable(output));
  }
}

}  // namespace stint::cli
