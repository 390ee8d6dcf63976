#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "record/launch.h"
#include "report/text.h"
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
  bool time_all = false;
  bool quiet = false;
};

void print_after_run(const RunSettings& settings, const Profile& profile, const Words& paths) {
  OutputFile standard_error = OutputFile::standard_error();
  if (!settings.report.empty()) {
    OutputFile file =
        settings.report == "stderr" ? OutputFile::standard_error() : OutputFile(settings.report);
    write_text_report(profile, {}, Terminal::of(file), file);
    file.commit();
  } else if (!settings.quiet && settings.in_place.empty()) {
    write_summary(profile, standard_error);
  }
  if (!settings.quiet && settings.in_place.empty()) {
    for (const std::string& path : paths)
      standard_error.print("stint: wrote {}\n", printable(path));
  }
  standard_error.commit();
}

RecordOptions record_options(const RunSettings& settings) {
  RecordOptions options;
  options.command = settings.command;
  if (settings.in_place.empty() || !settings.output.empty()) options.output = settings.output;
  options.time_all = settings.time_all;
  options.cpu_clock = settings.clock == "cpu";
  options.monotonic_clock = settings.clock_source == "monotonic";
  if (settings.sampling != "auto") {
    options.sampling = settings.sampling == "on" ? raw::Sampling::on : raw::Sampling::off;
  }
  options.on_finished = [&settings](const Profile& profile, const Words& paths) {
    print_after_run(settings, profile, paths);
  };
  return options;
}

std::vector<Option> run_options(RunSettings& settings) {
  return {
      {"-o,--output",
       &settings.output,
       "Write here, not to a new file in this folder; %p gives each process its own",
       "FILE",
       {},
       "STINT_OUTPUT"},
      {"--time-all", &settings.time_all, "Time every call, however tiny", "", {}, "STINT_TIME_ALL"},
      {"--clock",
       &settings.clock,
       "Report wall time, or thread CPU time alone",
       "CLOCK",
       {"wall", "cpu"},
       "STINT_CLOCK"},
      {"--sampling",
       &settings.sampling,
       "By default all runs are sampled but --time-all and programs that have only scopes",
       "WHEN",
       {"auto", "on", "off"},
       "STINT_SAMPLING"},
      {"--clock-source",
       &settings.clock_source,
       "By default the cycle counter is used where it can be trusted",
       "SOURCE",
       {"auto", "monotonic"},
       "STINT_CLOCK_SOURCE"},
      {"--report",
       &settings.report,
       "Print the whole text report to stderr or a file",
       "stderr|FILE",
       {},
       "STINT_REPORT"},
      {"-q,--quiet", &settings.quiet, "Print no summary", "", {}, "STINT_QUIET"},
      {"--in-place", &settings.in_place,
       "Replace stint with this executable, which keeps the process id", "PATH"},
  };
}

}  // namespace

Command run_command() {
  const auto settings = std::make_shared<RunSettings>();
  return {
      .name = "run",
      .summary = "Run a program, record it and print a summary",
      .example = "stint run -o app.stint -- ./app input.txt",
      .options = run_options(*settings),
      .run =
          [settings] {
            const RecordOptions options = record_options(*settings);
            return settings->in_place.empty() ? record_child(options)
                                              : record_in_place(settings->in_place, options);
          },
      .foreign_command = &settings->command,
      .failure_status = kRecorderFailed,
  };
}

}  // namespace stint::cli
