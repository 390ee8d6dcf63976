#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "cli/commands.h"
#include "cli/input.h"
#include "export/formats.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

// A format with both writers takes the events if there are any.
struct ExportFormat {
  std::string_view name;
  void (*write_events)(const Profile&, Trace&, OutputFile&);
  void (*write_stacks)(const Profile&, const Stacks&, OutputFile&);
  bool binary = false;
};

constexpr auto kExportFormats = std::to_array<ExportFormat>({
    {"perfetto", write_perfetto, nullptr, true},
    {"chrome", write_chrome, nullptr},
    {"pprof", nullptr, write_pprof, true},
    {"callgrind", nullptr, write_callgrind},
    {"folded", nullptr, write_folded},
    {"speedscope", write_speedscope, write_speedscope},
});

const std::vector<std::string> kHeapMeasures = {"allocations", "allocated", "peak", "unfreed",
                                                "unfreed-blocks"};

struct ExportRequest {
  std::string file;
  InputOptions input;
  std::string format;
  std::string output;
  bool heap = false;
  std::string measure;
};

// Those of all formats, or of those that hold stacks.
std::vector<std::string> export_format_names(bool stacks_only = false) {
  std::vector<std::string> names;
  for (const ExportFormat& format : kExportFormats) {
    if (!stacks_only || format.write_stacks != nullptr) names.emplace_back(format.name);
  }
  return names;
}

Stacks requested_stacks(Input& input, const ExportRequest& request) {
  const Profile& profile = input.profile();
  const bool has_times = std::ranges::any_of(
      profile.threads, [](const Thread& thread) { return !thread.nodes.empty(); });
  const bool heap = request.heap || std::ranges::count(kHeapMeasures, request.measure) > 0 ||
                    (profile.heap && !has_times);
  if (heap) {
    refuse_window_on_heap(request.input);
    input.require_heap();
  }
  Stacks stacks = heap ? heap_stacks(*profile.heap, profile.runs) : time_stacks(profile);
  if (request.measure.empty()) return stacks;
  const auto chosen = std::ranges::find(stacks.measures, request.measure, &StackMeasure::option);
  if (chosen == stacks.measures.end()) {
    throw Error("{}: --measure {}: its {} has no such figure", printable(request.file),
                request.measure, heap ? "heap" : "profile");
  }
  stacks.chosen = static_cast<std::size_t>(chosen - stacks.measures.begin());
  return stacks;
}

int run_export(const ExportRequest& request) {
  const auto* format = std::ranges::find(kExportFormats, request.format, &ExportFormat::name);
  if (format == kExportFormats.end()) {
    throw Error("choose a --format: {}", fmt::join(export_format_names(), ", "));
  }
  const bool wants_stacks = request.heap || !request.measure.empty();
  if (wants_stacks && format->write_stacks == nullptr) {
    throw Error("--heap and --measure need a --format with stacks: {}",
                fmt::join(export_format_names(true), ", "));
  }
  check_not_input(request.output, request.file);
  OutputFile out(request.output);
  if (format->binary && isatty(out.descriptor()) != 0) {
    throw Error("{} is a binary format; name a file with -o", format->name);
  }

  const bool wants_events = format->write_events != nullptr && !wants_stacks;
  Input input(request.file, request.input,
              wants_events ? Input::Events::wanted : Input::Events::unwanted);
  Profile& profile = input.profile();
  if (input.has_events() || format->write_stacks == nullptr) {
    format->write_events(profile, input.trace(), out);
  } else {
    format->write_stacks(profile, requested_stacks(input, request), out);
  }
  out.commit();
  if (format->write_stacks == nullptr && profile.unit == Unit::ticks) {
    add_warning(profile.warnings, "ticks_as_time", 1,
                "the file has no time base, so each tick was written as a nanosecond");
  }
  print_warnings(profile.warnings);
  return 0;
}

}  // namespace

Command export_command() {
  const auto request = std::make_shared<ExportRequest>();
  std::vector<std::string> measures = {"time", "waiting", "calls"};
  measures.insert(measures.end(), kHeapMeasures.begin(), kHeapMeasures.end());
  std::vector<Option> options = {
      {"FILE", &request->file, "A recording, or another tool's trace"},
      {"--format", &request->format, "What to write", "FORMAT", export_format_names()},
      {"-o,--output", &request->output, "Write here instead of to standard output", "OUT"},
      {"--heap", &request->heap, "Export the heap's stacks, weighed by allocated bytes"},
      {"--measure", &request->measure, "Weigh stacks by this figure", "FIGURE", measures},
  };
  std::ranges::move(input_options(request->input), std::back_inserter(options));
  return {.name = "export",
          .summary = "Write a file that another viewer opens",
          .example = "stint export app.stint --format pprof -o app.pb.gz",
          .options = std::move(options),
          .run = [request] { return run_export(*request); }};
}

}  // namespace stint::cli
