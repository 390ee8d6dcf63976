#include <memory>

#include "analysis/heap/checks.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output_options.h"
#include "import/byte_stream.h"
#include "report/heap/chart.h"
#include "report/heap/data.h"
#include "report/heap/event_list.h"
#include "report/heap/text.h"
#include "support/error.h"
#include "support/links.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct HeapRequest {
  std::string file;
  InputOptions input;
  OutputOptions output{{"text", "json", "csv"}};
  std::string svg;
  std::string suppressions;
  bool events = false;
  HeapTextOptions text;
  HeapChecks checks;
};

HeapPart requested_heap_part(const HeapTextOptions& wanted) {
  return flagged_choice(
      HeapPart::sites,
      {{wanted.calls, HeapPart::calls},
       {wanted.sizes, HeapPart::sizes},
       {wanted.latency, HeapPart::latency},
       {wanted.chart, HeapPart::history},
       {wanted.findings, HeapPart::findings}},
      "CSV holds one table: choose --calls, --sizes, --latency, --chart or the checks");
}

std::vector<std::string> read_suppressions(const std::string& path) {
  if (path.empty()) return {};
  ByteStream bytes(path);
  return parse_suppressions(bytes.peek(SIZE_MAX), bytes.name());
}

void complete_heap_request(HeapRequest& request) {
  if (request.events && (request.output.format() != "text" || request.checks.any()))
    throw Error("--events writes its own text format, and nothing else");
  if (request.checks.offset != 0 && request.checks.alignment == 0)
    throw Error("--offset needs --alignment");
  request.checks.overlap |= request.checks.header != 0;
  request.text.findings |= request.checks.any();
  if (request.text.limit == 0) request.text.limit = std::numeric_limits<std::uint32_t>::max();
  const auto file_of = [](const std::string& path) {
    return path.empty() || path == "-" ? "/dev/stdout" : path;
  };
  if (!request.svg.empty() && (request.svg == request.output.path ||
                               would_replace(file_of(request.svg), file_of(request.output.path))))
    throw Error("{}: the chart and the report need a file each", printable(request.svg));
  for (const std::string& input : {request.file, request.suppressions}) {
    check_not_input(request.output.path, input);
    check_not_input(request.svg, input);
  }
}

int run_heap(HeapRequest request) {
  complete_heap_request(request);
  const std::vector<std::string> suppressions = read_suppressions(request.suppressions);
  OutputFile out(request.output.path);
  const bool needs_events = request.events || request.checks.any();
  Input input(request.file, request.input,
              needs_events ? Input::Events::wanted : Input::Events::unwanted);
  Profile& profile = input.profile();
  input.require_heap();
  if (needs_events && !profile.heap->events) {
    throw Error("{}: it holds no heap events; record with: stint run --heap --timeline -- COMMAND",
                printable(request.file));
  }
  if (request.checks.any()) check_addresses(*profile.heap, request.checks, profile.warnings);

  const HeapView view(profile, suppressions);
  if (request.events) {
    add_unseen_warnings(profile.warnings, write_heap_events(view.heap, out));
    print_warnings(profile.warnings);
  } else if (request.output.format() == "json") {
    write_heap_json(view, out);
  } else if (request.output.format() == "csv") {
    write_heap_csv(view, requested_heap_part(request.text), out);
    print_warnings(profile.warnings);
  } else {
    write_heap_text(view, request.text, Terminal::of(out), out);
  }
  if (!request.svg.empty()) {
    OutputFile svg(request.svg);
    write_heap_svg(view.heap.history, svg);
    svg.commit();
  }
  out.commit();
  return 0;
}

}  // namespace

Command heap_command() {
  const auto request = std::make_shared<HeapRequest>();
  HeapRequest& to = *request;
  std::vector<Option> options = {
      {"FILE", &to.file, "A recording made with --heap, or a chattymalloc trace"},
      {"-n,--limit", &to.text.limit, "Show this many stacks in each list; 0 shows all", "N"},
      {"--depth", &to.text.depth, "Show this many lines of a stack; 0 shows every frame", "N"},
      {"--suppressions", &to.suppressions, "Set apart the leaks that match a line leak:PATTERN",
       "FILE"},
  };
  std::vector<Option> parts = {
      {"--calls", &to.text.calls, "Show calls and time for each allocator function"},
      {"--sizes", &to.text.sizes, "Show histograms of block sizes"},
      {"--latency", &to.text.latency, "Show median, p99 and longest call by function and size"},
      {"--chart", &to.text.chart, "Show live memory over the run"},
      {"--svg", &to.svg, "Also draw live memory in this file", "OUT"},
      {"--events", &to.events, "List every call"},
  };
  std::vector<Option> checks = {
      {"--checks", &to.text.findings, "Show all invalid and double frees"},
      {"--alignment", &to.checks.alignment, "Check that blocks have this alignment", "BYTES"},
      {"--offset", &to.checks.offset, "Expect blocks this far past the alignment", "BYTES"},
      {"--overlap", &to.checks.overlap, "Check that no two live blocks overlap"},
      {"--header", &to.checks.header, "Check overlap with a header before each block", "BYTES"},
      {"--cache-lines", &to.checks.cache_lines, "Check for cache lines that threads share"},
  };
  std::vector<Option> input = input_options(to.input);
  std::erase_if(input, [](const Option& option) { return option.names != "--input-format"; });
  add_group(options, "Output", output_options(to.output));
  add_group(options, "Parts", std::move(parts));
  add_group(options, "Checks", std::move(checks));
  add_group(options, "Input", std::move(input));
  return {.name = "heap",
          .summary = "Show who allocated, what held the peak, and what leaked",
          .details =
              "--events and the checks of addresses need a recording made with --heap --timeline.",
          .example = "stint heap app.stint --suppressions known-leaks.txt",
          .options = std::move(options),
          .run = [request] { return run_heap(*request); }};
}

}  // namespace stint::cli
