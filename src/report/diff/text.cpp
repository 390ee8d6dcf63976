// The forms of a diff that people read.
#include "report/profile/text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/diff/diff.h"
#include "report/table/table.h"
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
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 99.95 ? 1 : 0);
}

// "+1.20 ms (+12.0%)", or nothing if it is noise.
std::string delta_text(const Change& change, Format format) {
  if (!change.significant()) return "";
  return fmt::format("{}{} ({})", change.delta > 0 ? "+" : "-",
                     amount_text(std::abs(change.delta), format), percent_change_text(change));
}

Cell filled(std::string text) { return text.empty() ? Cell{} : Cell{std::move(text)}; }

// Adds the old figure, the new and their difference, which `change_of` finds for each row.
template <typename ChangeOf>
void add_change_columns(Table& table, std::string heading, Format format, int expendable,
                        ChangeOf change_of) {
  const auto side = [=](double Change::*value) {
    return [=](std::size_t row) {
      const Change change = change_of(row);
      return change.known ? Cell{change.*value} : Cell{};
    };
  };
  table.columns.push_back({"", "Old", format, side(&Change::before), true, expendable + 1});
  table.columns.push_back({"", "New", format, side(&Change::after), true, expendable});
  table.columns.push_back({"", std::move(heading), Format::label, [=](std::size_t row) {
                             return filled(delta_text(change_of(row), format));
                           }});
}

Table whole_table(const Diff& diff) {
  const auto rows = std::make_shared<std::vector<Measure>>();
  for (std::size_t index = 0; index < kMeasureNames.size(); ++index) {
    const auto measure = static_cast<Measure>(index);
    const Change& time = diff.whole[Measure::time];
    const bool repeats_time = measure == Measure::self &&
                              diff.whole[measure].before < 1.1 * time.before &&
                              diff.whole[measure].after < 1.1 * time.after;
    if (diff.whole[measure].known && !repeats_time) rows->push_back(measure);
  }
  const auto column = [&](const char* heading, auto text_of) {
    return column_of(rows, "", heading, Format::label, [&diff, text_of](Measure measure) {
      return filled(text_of(diff.whole[measure], format_of(measure, diff)));
    });
  };
  return {{column_of(rows, "", "Whole run", Format::label,
                     [&diff](Measure measure) { return Cell{label_of(measure, diff)}; }),
           column("Old", [](const Change& of, Format as) { return amount_text(of.before, as); }),
           column("New", [](const Change& of, Format as) { return amount_text(of.after, as); }),
           column("Change",
                  [](const Change& of, Format as) {
                    if (of.significant()) return delta_text(of, as);
                    return of.delta == 0 ? "none"
                                         : "within noise (" + percent_change_text(of) + ")";
                  }),
           column("Noise",
                  [](const Change& of, Format /*as*/) {
                    if (of.margin == 0 || of.before == 0) return std::string();
                    return fmt::format("±{:.1f}%", 100 * of.margin / of.before);
                  })},
          rows->size()};
}

Table changed_functions_table(const Diff& diff) {
  const auto& rows = diff.functions;
  const Format time = format_of(Measure::time, diff);
  Table table;
  table.rows = std::ranges::count_if(rows, &FunctionChange::changed);
  const auto if_notable = [&rows](std::size_t row, Change FunctionChange::*figure) {
    Change change = rows[row].*figure;
    if (!rows[row].time_changed) change.delta = 0;
    return change;
  };
  add_change_columns(table, "Total change", time, 1,
                     [=](std::size_t row) { return if_notable(row, &FunctionChange::total); });
  table.columns.push_back({"", "Self change", Format::label, [=](std::size_t row) {
                             return filled(
                                 delta_text(if_notable(row, &FunctionChange::self), time));
                           }});
  table.columns.push_back({"", "Calls change", Format::label, [&rows](std::size_t row) {
                             return filled(delta_text(rows[row].calls, Format::number));
                           }});
  table.columns.push_back({"", "Status", Format::label, [&rows](std::size_t row) {
                             const Presence presence = rows[row].presence;
                             return presence == Presence::both ? Cell{} : Cell{name_of(presence)};
                           }});
  table.columns.push_back({"", "Function", Format::name, [&rows](std::size_t row) {
                             Cell cell{std::string_view(rows[row].function.name)};
                             cell.identity = &rows[row].function;
                             return cell;
                           }});
  return table;
}

// The program's own innermost frames: the C++ library's say little.
std::string stack_text(const StackChange& change) {
  constexpr std::size_t kFrames = 3;
  std::vector<std::string> names;
  for (const std::string_view frame : change.stack) {
    std::string name = bare_name(frame);
    const bool is_library = name.starts_with("std::") || name.starts_with("__");
    if (!is_library && names.size() < kFrames) names.push_back(std::move(name));
  }
  if (names.empty()) return bare_name(change.stack.front());
  return fmt::to_string(fmt::join(names, " ← "));
}

Table changed_stacks_table(const Diff& diff) {
  const auto& rows = diff.stacks;
  Table table;
  table.rows = std::ranges::count_if(rows, &Changes::any_significant, &StackChange::changes);
  for (const Measure measure : kStackMeasures) {
    const auto cell = [&diff, measure](std::size_t row) {
      return filled(delta_text(diff.stacks[row].changes[measure], format_of(measure, diff)));
    };
    table.columns.push_back({"", std::string(label_of(measure, diff)), Format::label, cell, true,
                             measure == Measure::allocated_bytes ? 1 : 0});
  }
  table.columns.push_back({"", "Stack", Format::text,
                           [&rows](std::size_t row) { return Cell{stack_text(rows[row])}; }});
  return table;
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

template <typename WriteTable, typename WriteNote>
void write_diff_body(const DiffReport& report, WriteTable write_table, WriteNote write_note) {
  const DiffParts parts = diff_parts(report);
  write_table(parts.whole);
  for (auto [table, noun] :
       {std::pair(parts.functions, "more function"), std::pair(parts.stacks, "more stack")}) {
    const std::size_t omitted = table.rows - std::min(table.rows, report.limit);
    table.rows -= omitted;
    if (table.rows > 0) write_table(table);
    if (omitted > 0) write_note(fmt::format("… and {} (--limit 0)", counted(omitted, noun)));
  }
  for (const std::string& note : parts.notes) write_note(note);
}

}  // namespace

DiffParts diff_parts(const DiffReport& report) {
  return {sides_text(report), whole_table(report.diff), changed_functions_table(report.diff),
          changed_stacks_table(report.diff), closing_notes(report)};
}

std::string diff_verdict(const Diff& diff) {
  if (!diff.changed()) return "Result: no significant change.";
  const Change& time = diff.whole[Measure::time];
  if (!time.known) return "Result: the heap changed.";
  if (!time.significant()) return "Result: the whole run takes as long, but parts of it changed.";
  return fmt::format("Result: {}, {}.", time.delta > 0 ? "slower" : "faster",
                     delta_text(time, format_of(Measure::time, diff)));
}

void write_diff_text(const DiffReport& report, const Terminal& terminal, OutputFile& out) {
  terminal.write_paragraph(out, "", sides_text(report), Ink::faint, Ink::faint);
  terminal.write_paragraph(out, "", diff_verdict(report.diff), Ink::strong, Ink::strong);
  write_diff_body(
      report,
      [&](const Table& table) {
        out.write("\n");
        write_text(table, terminal, out);
      },
      [&](const std::string& note) {
        out.write("\n");
        terminal.write_paragraph(out, "", note);
      });
  if (!report.diff.warnings.empty()) out.write("\n");
  write_warnings(report.diff.warnings, terminal, out);
}

void write_diff_markdown(const DiffReport& report, OutputFile& out) {
  out.print("**{}**\n\n{}\n", markdown_text(diff_verdict(report.diff)),
            markdown_text(sides_text(report)));
  write_diff_body(
      report,
      [&](const Table& table) {
        out.write("\n");
        write_markdown(table, out);
      },
      [&](const std::string& note) { out.print("\n{}\n", markdown_text(note)); });
  for (const Warning& warning : report.diff.warnings) {
    out.print("\n> Warning: {}\n", markdown_text(warning.message));
  }
}

}  // namespace stint
