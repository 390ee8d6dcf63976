// Each function's running time, by inlined function and source line.
#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/lines.h"
#include "report/profile/source_text.h"
#include "report/profile/views.h"
#include "report/table/table_of.h"

namespace stint {
namespace {

// People get the lines that hold all but a sliver of a function, unless they lift the limit.
constexpr std::uint64_t kSliver = 50;
constexpr std::uint64_t kFewestSamples = 2;

// A function, one of its parts, or a line of that part. Programs get only the lines.
struct LineEntry {
  FunctionId function = 0;
  double time = 0;
  double uncertainty = 0;
  std::uint64_t samples = 0;
  std::string_view inlined = {};
  SampledLine line = {};
  std::string label = {};
  std::string_view guide = {};
  std::string source = {};
};

std::string place_label(const SampledLine& line) {
  if (line.file.empty()) return "(no line information)";
  const std::string_view name = file_name(line.file);
  return line.line == 0 ? std::string(name) : fmt::format("{}:{}", name, line.line);
}

class LineEntries {
 public:
  LineEntries(const Section& section, std::vector<Warning>& warnings)
      : section_(section), source_(section.profile.date, warnings) {}

  void add(const Row& function, const FunctionLines& split) {
    const bool for_people = section_.options.for_people;
    const bool cut = for_people && section_.options.limit != kNoLimit;
    const std::uint64_t fewest = cut ? std::max(split.samples / kSliver, kFewestSamples) : 0;
    if (for_people) {
      LineEntry& heading = add_entry(function, split, split.samples);
      heading.label = section_.function(function.function).name;
    }
    for (const CodePart& part : split.parts) {
      if (part.samples < fewest && &part != split.parts.data()) break;
      const bool nested = split.parts.size() > 1 || !part.inlined.empty();
      if (for_people && nested) {
        LineEntry& entry = add_entry(function, split, part.samples);
        entry.label = part.inlined.empty() ? "its own code" : part.inlined;
        entry.guide = part.inlined.empty() ? "  " : "  inlined ";
      }
      for (const SampledLine& line : part.lines) {
        if (line.samples < fewest && &line != part.lines.data()) break;
        LineEntry& entry = add_entry(function, split, line.samples);
        entry.inlined = part.inlined;
        entry.line = line;
        entry.label = place_label(line);
        entry.guide = nested ? "    " : "  ";
        entry.source = source_.line(line.file, line.line);
      }
    }
  }

  std::vector<LineEntry> take() { return std::move(entries_); }

 private:
  LineEntry& add_entry(const Row& function, const FunctionLines& split, std::uint64_t samples) {
    const Figures& figures = *function.figures;
    const auto running = static_cast<double>(figures.running());
    const double part = static_cast<double>(samples) / static_cast<double>(split.samples);
    const double of_self =
        figures.self > 0 ? part * running / static_cast<double>(figures.self) : 0;
    const double variance = figures.self_variance * of_self * of_self +
                            sampling_variance(running * part, samples, split.samples);
    return entries_.emplace_back(
        LineEntry{function.function, running * part, margin_of(variance), samples});
  }

  const Section& section_;
  SourceText source_;
  std::vector<LineEntry> entries_;
};

std::vector<LineEntry> line_entries(const Section& section, std::vector<Warning>& warnings,
                                    Listing& listing) {
  const auto splits = lines_by_function(section.profile);
  std::vector<Row> functions;
  for (const FlatRow& row : section.flat) {
    if (section.lists(row.function) && splits.contains(row.function)) {
      functions.push_back(Row::of(row));
    }
  }
  sort_and_cut(functions, section, Order::running, listing);
  LineEntries entries(section, warnings);
  for (const Row& function : functions) entries.add(function, splits.at(function.function));
  return entries.take();
}

}  // namespace

Listing lines_listing(const Section& section, std::vector<Warning>& warnings) {
  Listing listing;
  using Of = const LineEntry&;
  const Scale& scale = section.scale;
  const auto is_heading = [](Of of) { return of.guide.empty(); };
  TableOf table(line_entries(section, warnings, listing));
  table
      .add("name", "Function", Format::name,
           [&](Of of) { return unless_empty(section.function(of.function).name); })
      .shown(false);
  table.add("inlined", "Inlined", Format::name, [](Of of) { return unless_empty(of.inlined); })
      .shown(false);
  table.add("file", "File", Format::text, [](Of of) { return unless_empty(of.line.file); })
      .shown(false);
  table.add("line", "Line", Format::identifier, [](Of of) { return unless_zero(of.line.line); })
      .shown(false);
  table.add("self", "Running", scale.format(),
            [&](Of of) { return scale.rounded_cost(of.time, Quality::estimate); });
  table
      .add(
          "", "", Format::margin,
          [](Of of) { return of.uncertainty > 0 ? percent_cell(of.uncertainty, of.time) : Cell{}; })
      .expendable(1);
  table
      .add("self_uncertainty", "Margin", scale.format(),
           [&](Of of) { return scale.rounded_cost(of.uncertainty); })
      .shown(false);
  table.add("self_percent", "Share", Format::percent,
            [&](Of of) { return percent_cell(of.time, static_cast<double>(section.whole)); });
  table.add("samples", "Samples", Format::number, [&](Of of) { return scale.count(of.samples); })
      .shown(false);
  table.add("", "Where", Format::name,
            [](Of of) { return Cell{.value = std::string_view(of.label), .guide = of.guide}; });
  table.add("source", "Source", Format::prose, [](Of of) { return unless_empty(of.source); });
  listing.table = table.strong_if(is_heading).table();
  listing.table.starts_group = listing.table.is_strong;
  return listing;
}

}  // namespace stint
