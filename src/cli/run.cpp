#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/exclusion_options.h"
#include "cli/repeat.h"
#include "cli/timeline_options.h"
#include "format/rank.h"
#include "format/stub_abi.h"
#include "record/launch.h"
#include "record/output_names.h"
#include "report/profile/text.h"
#include "support/error.h"
#include "support/links.h"
#include "support/text.h"

namespace stint::cli {
namespace {

struct RunSettings {
  Words command;
  std::string output;
  std::string clock = "wall";
  std::string clock_source = "auto";
  std::string sampling = "auto";
  std::string report;
  std::string in_place;
  std::uint64_t repeat = 1;
  bool heap = false;
  bool no_stacks = false;
  TimelineSettings timeline;
  Exclusions exclusions;
  bool time_all = false;
  bool quiet = false;
};

void print_after_run(const RunSettings& settings, const Profile& profile, const Words& paths) {
  const bool is_first_rank = launcher_rank().value_or(0) == 0;
  if (!is_first_rank && (settings.report.empty() || settings.report == "stderr")) return;
  const bool prints = is_first_rank && !settings.quiet && settings.in_place.empty();
  OutputFile standard_error = OutputFile::standard_error();
  if (!settings.report.empty()) {
    OutputFile file = settings.report == "stderr" ? OutputFile::standard_error()
                                                  : OutputFile(name_for_rank(settings.report));
    write_text_report(profile, {}, Terminal::of(file), file);
    file.commit();
  } else if (prints) {
    write_summary(profile, standard_error);
  }
  if (prints) {
    for (const std::string& path : paths)
      standard_error.print("stint: wrote {}\n", printable(path));
    if (launcher_rank())
      standard_error.write("stint: each rank wrote its own; stint merge sums them\n");
  }
  standard_error.commit();
}

RecordOptions record_options(const RunSettings& settings) {
  RecordOptions options;
  options.command = settings.command;
  if (settings.in_place.empty() || !settings.output.empty())
    options.output = name_for_rank(settings.output);
  options.heap = settings.heap || settings.no_stacks;
  options.heap_without_stacks = settings.no_stacks;
  options.timeline = parse_timeline_settings(settings.timeline);
  options.time_all = settings.time_all;
  options.cpu_clock = settings.clock == "cpu";
  options.monotonic_clock = settings.clock_source == "monotonic";
  if (settings.sampling != "auto") {
    options.sampling = settings.sampling == "on" ? raw::Sampling::on : raw::Sampling::off;
  }
  options.filter = [&settings](Profile& profile) { exclude_frames(profile, settings.exclusions); };
  options.on_finished = [&settings](const Profile& profile, const Words& paths) {
    print_after_run(settings, profile, paths);
  };
  return options;
}

void check_report(const RunSettings& settings, const RecordOptions& options) {
  if (settings.report.empty() || settings.report == "stderr") return;
  const std::string report = name_for_rank(settings.report);
  if (descriptor_named(report) == STDERR_FILENO) return;
  check_destination(report,
                    settings.in_place.empty() ? settings.command.front() : settings.in_place);
  if (would_replace(report, options.output.value_or(""))) {
    throw Error("{}: the report would replace the recording", printable(report));
  }
}

int run_recorded(const RunSettings& settings) {
  if (settings.repeat < 1 || settings.repeat > kMostRuns) {
    throw Error("--repeat: give a number from 1 to {}", kMostRuns);
  }
  if (settings.repeat > 1 &&
      parse_timeline_settings(settings.timeline).mode != raw::TimelineMode::off) {
    throw Error("a timeline is that of one run; leave out --repeat or --timeline");
  }
  const RecordOptions options = record_options(settings);
  check_report(settings, options);
  if (!settings.in_place.empty()) return record_in_place(settings.in_place, options);
  if (settings.repeat == 1) return record_child(options).status;
  return record_repeatedly(options, static_cast<std::uint32_t>(settings.repeat));
}

// A bad setting in the environment must not stop a program that started its own recording.
void run_anyway_if_in_place(const Words& words) {
  constexpr std::size_t kCommandAt = 5;  // stint run --in-place PATH -- COMMAND...
  if (words.size() <= kCommandAt || words[2] != "--in-place") return;
  fmt::print(stderr, "stint: running without recording\n");
  run_unrecorded(words[3], {words.begin() + kCommandAt, words.end()});
}

std::vector<Option> run_options(RunSettings& settings) {
  std::vector<Option> options = {
      {"-o,--output",
       &settings.output,
       "Write here, not to a new file in this folder; %p gives each process its own",
       "FILE",
       {},
       abi::kOutputVariable},
      {"--repeat",
       &settings.repeat,
       "Run it this many times, so that diff can tell noise from change",
       "N",
       {},
       "STINT_REPEAT"},
      {"--heap", &settings.heap, "Record every allocation, with its stack", "", {}, "STINT_HEAP"},
      {"--no-stacks",
       &settings.no_stacks,
       "Record the heap without stacks, to compare allocators",
       "",
       {},
       "STINT_NO_STACKS"},
      {"--time-all", &settings.time_all, "Time every call, however tiny", "", {}, "STINT_TIME_ALL"},
      {"--clock",
       &settings.clock,
       "Report wall time, or thread CPU time alone",
       "CLOCK",
       {"wall", "cpu"},
       "STINT_CLOCK"},
      {"--sampling",
       &settings.sampling,
       "Whether to sample; auto does, except under --time-all and for programs that have only "
       "scopes",
       "WHEN",
       {"auto", "on", "off"},
       "STINT_SAMPLING"},
      {"--clock-source",
       &settings.clock_source,
       "What to read; auto is the cycle counter where it can be trusted",
       "SOURCE",
       {"auto", "monotonic"},
       "STINT_CLOCK_SOURCE"},
      {"--report",
       &settings.report,
       "Print the whole text report to stderr or a file",
       "stderr|FILE",
       {},
       abi::kReportVariable},
      {"-q,--quiet", &settings.quiet, "Print no summary", "", {}, "STINT_QUIET"},
      // For stub/start.cpp: stint becomes this executable, which so keeps its process id.
      {"--in-place", &settings.in_place, "", "PATH"},
  };
  add_group(options, "Timeline", timeline_options(settings.timeline));
  std::vector<Option> exclusions = exclusion_options(settings.exclusions);
  for (Option& option : exclusions) {
    option.environment = "STINT_" + absl::AsciiStrToUpper(option.names.substr(2));
    std::ranges::replace(option.environment, '-', '_');
  }
  add_group(options, "Filters", std::move(exclusions));
  return options;
}

}  // namespace

Command run_command() {
  const auto settings = std::make_shared<RunSettings>();
  return {
      .name = "run",
      .summary = "Run a program, record it and print a summary",
      .details =
          "The summary goes to standard error. stint exits as the program did, with 128 + N after "
          "signal N; with 127 if it is missing, 126 if it cannot be run, and 125 if an option is "
          "wrong or stint failed. Call counts need a build with stint cc; other programs are "
          "sampled.",
      .example = "stint run -o app.stint -- ./app input.txt",
      .options = run_options(*settings),
      .run = [settings] { return run_recorded(*settings); },
      .foreign_command = &settings->command,
      .failure_status = kRecorderFailed,
      .after_failure = run_anyway_if_in_place,
  };
}

}  // namespace stint::cli
