// What people are told of a diff, in every format.

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/diff/heaps.h"
#include "report/diff/diff.h"
#include "report/table/table_of.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kNameInSentence = 60;

std::string_view label_of(Measure measure, const Diff& diff) {
  constexpr std::array<std::string_view, kMeasureNames.size()> kLabels = {
      "Time",      "Time in all threads", "Calls",     "Allocations",
      "Allocated", "Allocator time",      "Peak heap", "Unfreed"};
  if (measure == Measure::time && diff.time_is_elapsed) return "Elapsed time";
  if (measure == Measure::time && diff.unit == Unit::samples) return "Samples";
  return kLabels.at(static_cast<std::size_t>(measure));
}

Format format_of(Measure measure, const Diff& diff) {
  if (measure <= Measure::self) return diff.unit == Unit::ns ? Format::duration : Format::number;
  if (measure <= Measure::allocations) return Format::number;
  return measure == Measure::allocator_time ? Format::duration : Format::bytes;
}

std::string amount_text(double amount, Format format) { return cell_text(Cell{amount}, format); }

std::string percent_change_text(const Change& change) {
  const double percent = change.percent();
  if (std::isinf(percent)) return "new";
  if (std::abs(percent) < 0.05) return "<0.1%";
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 99.95 ? 1 : 0);
}

// "+1.20 ms (+12.0%)", or nothing if it is noise.
std::string delta_text(const Change& change, Format format) {
  if (!change.significant()) return "";
  return fmt::format("{}{} ({})", change.delta > 0 ? "+" : "-",
                     amount_text(std::abs(change.delta), format), percent_change_text(change));
}

Cell filled(std::string text) { return text.empty() ? Cell{} : Cell{std::move(text)}; }

Table whole_table(const Diff& diff) {
  std::vector<Measure> rows;
  for (std::size_t index = 0; index < kMeasureNames.size(); ++index) {
    const auto measure = static_cast<Measure>(index);
    const Change& time = diff.whole[Measure::time];
    const bool repeats_time = measure == Measure::self &&
                              diff.whole[measure].before < 1.1 * time.before &&
                              diff.whole[measure].after < 1.1 * time.after;
    if (diff.whole[measure].known && !repeats_time) rows.push_back(measure);
  }
  TableOf table(std::move(rows));
  table.add("", "Whole run", Format::label,
            [&diff](Measure of) { return Cell{label_of(of, diff)}; });
  const auto add = [&](const char* heading, auto text_of) {
    table.add("", heading, Format::label, [&diff, text_of](Measure measure) {
      return filled(text_of(diff.whole[measure], format_of(measure, diff)));
    });
  };
  add("Old", [](const Change& of, Format as) { return amount_text(of.before, as); });
  add("New", [](const Change& of, Format as) { return amount_text(of.after, as); });
  add("Change", [](const Change& of, Format as) {
    if (of.significant()) return delta_text(of, as);
    return of.delta == 0 ? "none" : "within noise (" + percent_change_text(of) + ")";
  });
  add("Noise", [](const Change& of, Format /*as*/) {
    if (of.margin == 0 || of.before == 0) return std::string();
    return fmt::format("±{:.1f}%", 100 * of.margin / of.before);
  });
  return table.table();
}

Table changed_functions_table(const Diff& diff) {
  using Of = const FunctionChange&;
  const Format time = format_of(Measure::time, diff);
  const auto total = [](double Change::*side) {
    return [=](Of of) { return of.total.known ? Cell{of.total.*side} : Cell{}; };
  };
  const auto time_change = [time](Change FunctionChange::*figure) {
    return [=](Of of) { return of.time_changed ? filled(delta_text(of.*figure, time)) : Cell{}; };
  };
  const auto changed = std::ranges::count_if(diff.functions, &FunctionChange::changed);
  return TableOf(std::span(diff.functions).first(static_cast<std::size_t>(changed)))
      .add("", "Old", time, total(&Change::before))
      .expendable(2)
      .add("", "New", time, total(&Change::after))
      .expendable(1)
      .add("", "Total change", Format::label, time_change(&FunctionChange::total))
      .add("", "Self change", Format::label, time_change(&FunctionChange::self))
      .add("", "Calls change", Format::label,
           [](Of of) { return filled(delta_text(of.calls, Format::number)); })
      .add(
          "", "Status", Format::label,
          [](Of of) { return of.presence == Presence::both ? Cell{} : Cell{name_of(of.presence)}; })
      .add("", "Function", Format::name,
           [](Of of) {
             return Cell{.value = std::string_view(of.function.name), .identity = &of.function};
           })
      .table();
}

// Several names share the cell, so each keeps only its innermost class or namespace.
Cell origin_cell(const StackChange& change) {
  std::vector<std::string> names;
  names.reserve(change.stack.size());
  for (const std::string_view frame : change.stack) {
    const std::vector<std::string> parts = absl::StrSplit(bare_name(frame), "::");
    names.push_back(absl::StrJoin(parts.end() - (parts.size() > 1 ? 2 : 1), parts.end(), "::"));
  }
  return {absl::StrJoin(names, " ← ")};
}

Table changed_stacks_table(const Diff& diff) {
  std::vector<StackChange> origins = changes_by_origin(diff);
  std::erase_if(origins, [](const StackChange& of) { return !of.changes.any_significant(); });
  TableOf table(std::move(origins));
  for (const Measure measure : kStackMeasures) {
    const auto cell = [measure, format = format_of(measure, diff)](const StackChange& of) {
      return filled(delta_text(of.changes[measure], format));
    };
    table.add("", std::string(label_of(measure, diff)), Format::label, cell);
    table.expendable(measure == Measure::allocated_bytes ? 1 : 0);
  }
  return table.add("", "Stack", Format::prose, origin_cell).table();
}

std::string sides_text(const DiffReport& report) {
  const auto side = [](const std::string& name, std::uint32_t runs) {
    return runs == 1 ? name : fmt::format("{} (mean of {} runs)", name, runs);
  };
  return side(report.old_name, report.diff.runs_before) + " → " +
         side(report.new_name, report.diff.runs_after);
}

// What follows the tables: what was allowed for, and what the gate decided.
std::vector<std::string> closing_notes(const DiffReport& report) {
  constexpr double kNoticeableDrift = 0.02;
  const Diff& diff = report.diff;
  std::vector<std::string> notes;
  const Change& time = diff.whole[Measure::time];
  if (std::abs(time.after - time.before - time.delta) > kNoticeableDrift * time.before) {
    notes.push_back(fmt::format(
        "Old and New are as measured. Changes leave out the machine's part: time spent preempted, "
        "and a drift of {:+.1f}% in code that did not change.",
        100 * (diff.drift - 1)));
  }
  if (!report.fail_above) return notes;
  if (report.regressions.empty()) {
    notes.push_back(fmt::format("Passed: nothing watched grew significantly by more than {}%.",
                                *report.fail_above));
  }
  for (const Regression& of : report.regressions) {
    if (notes.size() > report.limit) break;
    notes.push_back(fmt::format(
        "Failed: {} of {}: {}, above the limit of {}%.", name_of(of.measure),
        of.function.empty() ? "the whole run" : shorten_name(of.function, kNameInSentence),
        delta_text(of.change, format_of(of.measure, diff)), *report.fail_above));
  }
  return notes;
}

}  // namespace

DiffParts diff_parts(const DiffReport& report) {
  return {sides_text(report), whole_table(report.diff), changed_functions_table(report.diff),
          changed_stacks_table(report.diff), closing_notes(report)};
}

std::string diff_outcome(const Diff& diff) {
  if (!diff.changed()) return "no significant change.";
  const Change& time = diff.whole[Measure::time];
  if (!time.known) return "the heap changed.";
  if (!time.significant()) return "the whole run takes as long, but parts of it changed.";
  return fmt::format("{}, {}.", time.delta > 0 ? "slower" : "faster",
                     delta_text(time, format_of(Measure::time, diff)));
}

}  // namespace stint
