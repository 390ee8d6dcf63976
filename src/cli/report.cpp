#include <absl/strings/str_split.h>

#include <algorithm>
#include <memory>

#include "analysis/filter.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "cli/exclusion_options.h"
#include "cli/input.h"
#include "cli/output_options.h"
#include "cli/page.h"
#include "report/events/slowest.h"
#include "report/profile/data.h"
#include "report/profile/text.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

constexpr std::uint64_t kUsualLimit = kNoLimit;

// In the order of the enumerations that they name.
const std::vector<std::string> kGroupingNames = {"all", "process", "thread"};
const std::vector<std::string> kRecursionNames = {"collapse", "levels"};
const std::vector<std::string> kOrderNames = {"usual", "self",     "total", "running", "waiting",
                                              "calls", "per-call", "name",  "first"};

struct ReportRequest {
  std::string file;
  InputOptions input;
  OutputOptions output{{"text", "json", "csv", "html"}};
  bool tree = false;
  bool edges = false;
  bool lines = false;
  bool slowest = false;
  std::vector<std::string> callers;
  std::vector<std::string> filters;
  std::string grouping = "all";
  std::string recursion = "collapse";
  std::string order = "usual";
  std::string columns;
  std::uint64_t limit = kUsualLimit;
  Exclusions exclusions;
  std::vector<std::string> threads;
  std::vector<std::string> processes;
  ReportOptions options;  // Those that need no translation.
};

View requested_view(const ReportRequest& request) {
  return flagged_choice(
      View::flat,
      {{request.tree, View::tree},
       {!request.callers.empty(), View::callers},
       {request.edges, View::edges},
       {request.lines, View::lines},
       {request.slowest, View::flat},
       {!request.options.spread.empty(), View::flat}},
      "choose one of --tree, --callers, --edges, --lines, --slowest and --spread");
}

std::size_t requested_limit(const ReportRequest& request, View view) {
  if (request.limit != kUsualLimit) return request.limit == 0 ? kNoLimit : request.limit;
  // In the order of View. A row of callers or lines opens into several.
  constexpr std::array<std::size_t, 5> kRowsThatFit = {25, 50, 15, 25, 5};
  return request.output.format() == "text" ? kRowsThatFit.at(static_cast<std::size_t>(view))
                                           : kNoLimit;
}

// An option that the view would ignore is refused.
void check_combination(const ReportRequest& request, const ReportOptions& options) {
  const std::string format = request.output.format();
  const bool splits =
      options.grouping != Grouping::merged || options.recursion == Recursion::by_level;
  const bool arranges =
      splits || options.order != Order::usual || options.reversed || !options.columns.empty();
  const bool picks_view = options.view != View::flat || request.slowest || !options.spread.empty();
  if (format == "html" && (picks_view || arranges)) {
    throw Error("--format html holds every view, and takes no option that picks or sorts one");
  }
  if (request.slowest && arranges) {
    throw Error("--slowest lists calls by duration, and takes no option that sorts or splits them");
  }
  if (request.slowest &&
      (options.waiting || options.latency || options.in_ticks || !options.share_of.empty())) {
    throw Error(
        "--slowest has its own columns, and takes no --waiting, --latency, --ticks or --share-of");
  }
  if (request.lines && (splits || !request.threads.empty() || !request.processes.empty())) {
    throw Error("--lines cannot be split by thread, process or level: lines are recorded as sums");
  }
  if (!options.spread.empty() && format == "csv") throw Error("--spread needs text or JSON");
  if (options.latency && picks_view && format == "text") {
    throw Error("--latency is known for functions alone, and not in this view");
  }
}

ReportOptions requested_options(const ReportRequest& request) {
  ReportOptions options = request.options;
  options.view = requested_view(request);
  options.grouping = named_choice<Grouping>(kGroupingNames, request.grouping);
  options.recursion = named_choice<Recursion>(kRecursionNames, request.recursion);
  options.order = named_choice<Order>(kOrderNames, request.order);
  options.limit = requested_limit(request, options.view);
  options.for_people = request.output.format() == "text" || request.output.format() == "html";
  options.columns = absl::StrSplit(request.columns, ',', absl::SkipEmpty());
  options.patterns = request.callers;
  for (const std::string& filter : request.filters) {
    options.patterns.insert(options.patterns.end(), {filter, "*" + filter + "*"});
  }
  check_combination(request, options);
  return options;
}

// A request that can only give an empty table is refused, with the cause.
void check_answerable(const Profile& profile, const ReportRequest& request) {
  if (request.lines && profile.lines.empty()) {
    throw Error("no samples with source lines; compile with -g and record without --time-all");
  }
  if (request.options.waiting && !profile.has_waiting) throw Error("waiting was not recorded");
  for (const std::string& pattern : request.callers) {
    const auto matches = [&](const Function& function) {
      return matches_name({&pattern, 1}, function.name);
    };
    if (std::ranges::none_of(profile.functions, matches)) {
      throw Error("--callers: no function matches '{0}'; for part of a name, give '*{0}*'",
                  printable(pattern));
    }
  }
}

void apply_filters(Profile& profile, const ReportRequest& request) {
  // A merge's own sums over ranks know nothing of filters.
  if (!request.threads.empty() || !request.processes.empty() || request.options.uncorrected ||
      std::ranges::any_of(profile.functions,
                          std::bind_front(&Exclusions::covers, &request.exclusions))) {
    profile.spread.reset();
  }
  if (!request.threads.empty() || !request.processes.empty()) {
    keep_threads(profile, request.threads, request.processes);
    profile.heap.reset();  // Its figures are those of all threads.
    if (profile.threads.empty()) throw Error("no thread matches; --by thread lists them");
  }
  (request.lines ? exclude_lines : exclude_frames)(profile, request.exclusions);
  if (request.options.uncorrected) restore_overhead(profile);
}

void report_tables(const ReportRequest& request, const ReportOptions& options, OutputFile& out) {
  Profile profile = load_profile(request.file, request.input);
  in_context(printable(request.file), [&] {
    check_answerable(profile, request);
    apply_filters(profile, request);
    if (request.output.format() == "json") {
      write_json_report(profile, options, out);
    } else if (request.output.format() == "csv") {
      print_warnings(write_csv_report(profile, options, out));
    } else {
      write_text_report(profile, options, Terminal::of(out), out);
    }
  });
}

void report_page(const ReportRequest& request, const ReportOptions& options, OutputFile& out) {
  Input input(request.file, request.input, Input::Events::wanted);
  Profile& profile = input.profile();
  SketchChoice choice;
  choice.shows_thread = [&](const Thread& thread) {
    return thread_matches(profile, thread, request.threads, request.processes);
  };
  choice.shows_function = [&](const Function& of) { return !request.exclusions.covers(of); };
  std::optional<TimelineSketch> timeline = sketch_of(input, choice);
  in_context(printable(request.file), [&] {
    check_answerable(profile, request);
    exclude_lines(profile, request.exclusions);
    apply_filters(profile, request);
    write_html_report(profile, std::move(timeline), request.file, options, out);
  });
}

void report_slowest(const ReportRequest& request, const ReportOptions& options, OutputFile& out) {
  constexpr std::size_t kUsualCalls = 20;
  Input input(request.file, request.input, Input::Events::wanted);
  const Profile& profile = input.profile();
  std::vector<bool> functions;
  for (const Function& function : profile.functions) {
    functions.push_back(
        !request.exclusions.covers(function) &&
        (options.patterns.empty() || matches_name(options.patterns, function.name)));
  }
  std::vector<bool> threads;
  for (const Thread& thread : profile.threads) {
    threads.push_back(thread_matches(profile, thread, request.threads, request.processes));
  }
  const std::vector<SingleCall> calls =
      slowest_calls(input.trace(), functions, threads,
                    request.limit == kUsualLimit ? kUsualCalls : options.limit);
  if (request.output.format() == "json") return write_slowest_json(profile, calls, out);
  if (request.output.format() == "text")
    return write_slowest_text(profile, calls, Terminal::of(out), out);
  write_slowest_csv(profile, calls, out);
  print_warnings(profile.warnings);
}

int run_report(const ReportRequest& request) {
  const ReportOptions options = requested_options(request);
  check_not_input(request.output.path, request.file);
  OutputFile out(request.output.path);
  if (request.slowest) {
    report_slowest(request, options, out);
  } else if (request.output.format() == "html") {
    report_page(request, options, out);
  } else {
    report_tables(request, options, out);
  }
  out.commit();
  return 0;
}

}  // namespace

Command report_command() {
  const auto request = std::make_shared<ReportRequest>();
  ReportRequest& to = *request;
  std::vector<Option> views = {
      {"--tree", &to.tree, "Show the call tree"},
      {"--callers", &to.callers, "Show the callers and callees of these functions", "PATTERN"},
      {"--edges", &to.edges, "Show every pair of caller and callee"},
      {"--lines", &to.lines, "Split self time by inlined function and source line"},
      {"--slowest", &to.slowest, "List the slowest single calls of a timeline, with their stacks"},
      {"--spread",
       &to.options.spread,
       "Show how time differs between these",
       "GROUP",
       {"ranks", "threads"}},
  };
  std::vector<Option> table = {
      {"--latency", &to.options.latency, "Add the shortest, median, p99 and longest call"},
      {"--waiting", &to.options.waiting, "Split waiting by its cause, and sort by it"},
      {"--columns", &to.columns, "Show these columns, named as in JSON", "A,B,..."},
      {"--by", &to.grouping, "Make a table for each of these", "GROUP", kGroupingNames},
      {"--recursion", &to.recursion, "Merge or split the levels of a recursion", "HOW",
       kRecursionNames},
      {"--sort", &to.order, "Order the rows, largest first", "KEY", kOrderNames},
      {"--reverse", &to.options.reversed, "Reverse the order"},
      {"-n,--limit", &to.limit, "Show this many rows; 0 shows all", "N"},
      {"--share-of", &to.options.share_of, "Give shares of a function's total, or of 'elapsed'",
       "PATTERN"},
      {"--ticks", &to.options.in_ticks, "Give times in ticks of the recording's clock"},
      {"--uncorrected", &to.options.uncorrected, "Leave the profiler's overhead in the times"},
  };
  std::vector<Option> filters = {
      {"--filter", &to.filters, "Show only functions whose name contains this", "PATTERN"},
      {"--thread", &to.threads, "Count only threads with this id or name", "PATTERN"},
      {"--process", &to.processes, "Count only processes with this id or program", "PATTERN"},
  };
  std::vector<Option> options = {{"FILE", &to.file, "A recording, or another tool's trace"}};
  add_group(options, "Output", output_options(to.output));
  add_group(options, "Views", std::move(views));
  add_group(options, "Rows and columns", std::move(table));
  add_group(options, "Filters", std::move(filters));
  add_group(options, "Filters", exclusion_options(to.exclusions));
  add_group(options, "Input", input_options(to.input));
  return {.name = "report",
          .summary = "Show where the time went",
          .details =
              "Without a view, it lists functions by self time. A PATTERN is a shell glob, such as "
              "'db::*', and an option that takes one can be repeated.",
          .example = "stint report app.stint --tree --hide-libraries",
          .options = std::move(options),
          .run = [request] { return run_report(*request); }};
}

}  // namespace stint::cli
