#include <algorithm>

#include "cli/commands.h"
#include "record/installation.h"
#include "record/launch.h"
#include "record/machine_clock.h"
#include "support/output_file.h"
#include "support/text.h"

namespace stint::cli {
namespace {

constexpr std::size_t kCalibrationReadings = 2'000'000;

void print_clock(const Calibration& calibration, OutputFile& out) {
  const auto source = calibration.clock_source == "monotonic" ? raw::ClockSource::monotonic
                                                              : raw::ClockSource::cycle_counter;
  const std::vector<raw::Ticks> gaps = measure_clock_readings(source, kCalibrationReadings);
  const auto usual_limit = static_cast<raw::Ticks>(
      (2 * calibration.clock_read_ns + calibration.resolution_ns) * calibration.ticks_per_ns);
  const auto outliers = gaps.end() - std::ranges::upper_bound(gaps, usual_limit);

  out.print("Clock        {}, {:.4f} ticks per ns\n", calibration.clock_source,
            calibration.ticks_per_ns);
  out.print("Resolution   {:.1f} ns\n", calibration.resolution_ns);
  out.print("One reading  {:.1f} ns\n", calibration.clock_read_ns);
  out.print("Outliers     {} of {} readings took over twice that; the worst took {}\n",
            readable_count(outliers), readable_count(gaps.size()),
            readable_duration(static_cast<double>(gaps.back()) / calibration.ticks_per_ns));
}

// The probe does nothing but open empty scopes, so all the time that they ran is error.
void print_empty_scope(const Profile& probe, OutputFile& out) {
  double calls = 0;
  double left_behind = 0;
  for (const Thread& thread : probe.threads) {
    for (const Node& node : thread.nodes) {
      calls += static_cast<double>(node.calls);
      left_behind += static_cast<double>(node.self);
    }
  }
  out.print("Empty scope  costs {:.1f} ns, and leaves {:.1f} ns behind after correction\n",
            probe.calibration.value().scope_ns, left_behind / calls);
}

int calibrate() {
  RecordOptions options;
  options.command = {installed("lib/stint/calibration_probe")};
  options.cpu_clock = true;
  options.on_finished = [](const Profile& probe, const Words&) {
    OutputFile out = OutputFile::standard_error();
    print_clock(probe.calibration.value(), out);
    print_empty_scope(probe, out);
    out.commit();
  };
  // The collector keeps only standard error.
  dup2(STDOUT_FILENO, STDERR_FILENO);
  return record_child(options).status;
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Show what reading the clock and timing a scope cost on this machine",
          .example = "stint calibrate",
          .options = {},
          .run = calibrate};
}

}  // namespace stint::cli
