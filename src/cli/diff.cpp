#include "report/diff/diff.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "analysis/pattern.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output_options.h"
#include "support/error.h"
#include "support/text.h"

namespace stint::cli {
namespace {

constexpr int kRegressed = 1;

struct DiffRequest {
  std::string old_file;
  std::string new_file;
  InputOptions input;
  OutputOptions output{{"text", "json", "markdown", "html"}};
  std::uint64_t limit = 20;
  std::vector<std::string> fail_above;  // A list, so that an empty value is not taken for none.
  std::vector<std::string> measures;
  std::vector<std::string> functions;
};

std::optional<Gate> requested_gate(const DiffRequest& request) {
  if (request.fail_above.empty()) {
    if (request.measures.empty() && request.functions.empty()) return std::nullopt;
    throw Error("--measure and --function say what --fail-above watches, and need it");
  }
  Gate gate{0, {}, request.functions};
  const std::string& percent = request.fail_above.back();
  if (!absl::SimpleAtod(absl::StripSuffix(percent, "%"), &gate.percent) ||
      !std::isfinite(gate.percent) || gate.percent < 0) {
    throw Error("--fail-above '{}': give a percentage of 0 or more", printable(percent));
  }
  for (const std::string& name : request.measures) {
    gate.measures.push_back(named_choice<Measure>(kMeasureNames, name));
    if (gate.measures.back() > Measure::calls) refuse_window_on_heap(request.input);
  }
  return gate;
}

// A gate must not pass for want of what it watches.
Profile load_side(const std::string& file, const InputOptions& options,
                  const std::optional<Gate>& gate) {
  Input input(file, options, Input::Events::unwanted);
  if (gate) input.require_whole();
  if (gate && std::ranges::count(gate->measures, Measure::calls) > 0) {
    for (const std::string& name : input.uncounted()) {
      if (!gate->functions.empty() && !matches_name(gate->functions, name)) continue;
      throw Error(
          "{}: a window has no count of calls for {}, which was demoted; leave out --from and "
          "--to, or record with --time-all",
          printable(file), printable(name));
    }
  }
  return std::move(input.profile());
}

void write_diff(const DiffReport& report, const std::string& format, OutputFile& out) {
  if (format == "json") {
    write_diff_json(report, out);
  } else if (format == "html") {
    write_diff_html(report, out);
  } else if (format == "markdown") {
    write_diff_markdown(report, out);
  } else {
    write_diff_text(report, Terminal::of(out), out);
  }
}

int run_diff(const DiffRequest& request) {
  const std::optional<Gate> gate = requested_gate(request);
  check_not_input(request.output.path, request.old_file);
  check_not_input(request.output.path, request.new_file);
  OutputFile out(request.output.path);
  const Profile before = load_side(request.old_file, request.input, gate);
  const Profile after = load_side(request.new_file, request.input, gate);

  Diff diff;
  DiffReport report{diff, request.old_file, request.new_file,
                    request.limit == 0 ? SIZE_MAX : request.limit};
  const std::string both =
      printable(request.new_file + ": cannot be compared with " + request.old_file);
  in_context(both, [&] {
    diff = diff_profiles(before, after);
    if (!gate) return;
    report.fail_above = gate->percent;
    report.regressions = find_regressions(diff, *gate);
  });
  write_diff(report, request.output.format(), out);
  out.commit();
  return report.regressions.empty() ? 0 : kRegressed;
}

}  // namespace

Command diff_command() {
  const auto request = std::make_shared<DiffRequest>();
  DiffRequest& to = *request;
  std::vector<Option> options = {
      {"OLD", &to.old_file, "A recording, or another tool's trace"},
      {"NEW", &to.new_file, "The one to compare with it"},
      {"-n,--limit", &to.limit, "Show this many rows; 0 shows all", "N"},
  };
  add_group(options, "Output", output_options(to.output));
  std::vector<Option> gate = {
      {"--fail-above", &to.fail_above, "Exit with 1 if time grew significantly by more than this",
       "PERCENT"},
      {"--measure",
       &to.measures,
       "Have --fail-above watch this instead of time",
       "MEASURE",
       {kMeasureNames.begin(), kMeasureNames.end()}},
      {"--function", &to.functions, "Have it watch these functions instead of the whole run",
       "PATTERN"},
  };
  add_group(options, "Gate", std::move(gate));
  add_group(options, "Input", input_options(to.input));
  return {.name = "diff",
          .summary = "Show what changed between two profiles, or fail on a regression",
          .details =
              "Counts and allocations are exact. To judge a small change in time, record both "
              "sides with stint run --repeat 5.",
          .example = "stint diff main.stint branch.stint --fail-above 2 --measure calls",
          .options = std::move(options),
          .run = [request] { return run_diff(*request); }};
}

}  // namespace stint::cli
