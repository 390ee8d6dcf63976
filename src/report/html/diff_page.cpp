#include <absl/strings/ascii.h>

#include "report/diff/diff.h"
#include "report/html/flame_block.h"

namespace stint {
namespace {

constexpr std::size_t kFramesOfDiff = 12'000;
constexpr std::size_t kMostChanges = 1'000;

Headline verdict_headline(const DiffReport& report) {
  const Change& time = report.diff.whole[Measure::time];
  std::string verdict = diff_outcome(report.diff);
  verdict.front() = absl::ascii_toupper(verdict.front());
  const bool has_figure = time.significant() && time.before > 0;
  return {has_figure ? fmt::format("{:+.1f}%", time.percent()) : "=",
          std::nullopt,
          verdict,
          "",
          report.diff.paths.empty() ? "" : "flame",
          (time.significant() && time.delta > 0) || !report.regressions.empty()};
}

FlameChoice differential_flame(Page& page, const Diff& diff) {
  FlameChoice choice{"Time", std::string(name_of(diff.unit)), 1, kFramesOfDiff};
  choice.compares = true;
  choice.paths.reserve(diff.paths.size());
  for (const PathChange& path : diff.paths) {
    choice.paths.push_back(
        {path.parent, path.function, {.amount = path.self_after, .before = path.self_before}});
  }
  choice.name = [&](std::uint32_t function) {
    return page.name(diff.functions[function].function);
  };
  choice.flagged = [&](const FlameFrame& /*frame*/, NodeId path, FlameDirection direction) {
    const FunctionChange& change = diff.functions[diff.paths[path].function];
    return change.time_changed &&
           (direction == FlameDirection::top_down || change.self.significant());
  };
  return choice;
}

}  // namespace

void write_diff_html(const DiffReport& report, OutputFile& out) {
  const DiffParts parts = diff_parts(report);
  const auto views = [&](Page& page) {
    page.view("summary", "Summary", [&] {
      std::vector<Headline> headlines = {verdict_headline(report)};
      headlines.front().detail = fmt::to_string(fmt::join(parts.notes, " "));
      page.warnings(report.diff.warnings);
      page.headlines(headlines);
      page.table("Totals", parts.whole, kMostChanges);
      page.table("Functions that changed", parts.functions, kMostChanges);
      page.table("Allocations that changed", parts.stacks, kMostChanges);
    });
    if (report.diff.paths.empty()) return;
    page.view("flame", "Flame graph", [&] {
      write_flame_block(page, "", {[&] { return differential_flame(page, report.diff); }});
      if (report.diff.time_is_elapsed) {
        page.note(
            "Like the changes in the summary, the flame graph leaves out what the machine's speed "
            "and load explain.");
      }
    });
  };
  write_page(parts.sides, "", views, out);
}

}  // namespace stint
