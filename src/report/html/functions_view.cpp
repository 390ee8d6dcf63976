// The table of functions, and what the page shows beside the chosen one.
#include <algorithm>
#include <cmath>

#include "analysis/edges.h"
#include "analysis/lines.h"
#include "report/html/views.h"
#include "report/profile/cells.h"
#include "report/profile/source_text.h"
#include "report/profile/views.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kMostFunctions = 8'000;
constexpr std::size_t kMostNeighbours = 20;
constexpr std::size_t kMostLines = 12;
constexpr std::size_t kLatencyBins = 32;
constexpr std::size_t kSourceWidth = 160;

// As a percentage that takes few digits.
std::int64_t rounded_percent(double part, double whole) {
  return whole > 0 ? std::llround(100 * std::min(part / whole, 1.0)) : 0;
}

class FunctionDetails {
 public:
  FunctionDetails(Page& page, const Section& section)
      : page_(page),
        json_(page.json()),
        section_(section),
        edges_(call_edges(section.threads)),
        lines_(lines_by_function(section.profile)),
        source_(section.profile.date, warnings_) {
    std::ranges::stable_sort(edges_, std::greater(), &Edge::total);
    for (const Edge& edge : edges_) {
      callers_[edge.callee].push_back(&edge);
      callees_[edge.caller].push_back(&edge);
    }
  }

  void write(const FlatRow& row) {
    const Function& function = section_.function(row.function);
    std::string place = function.file;
    if (!place.empty() && function.line > 0) place += fmt::format(":{}", function.line);
    json_.begin_object().field("name", page_.name(function));
    json_.field("place", shorten(place.empty() ? function.module : place, kSourceWidth));
    write_neighbours("callers", callers_[row.function], &Edge::caller, row);
    write_neighbours("callees", callees_[row.function], &Edge::callee, row);
    if (!row.latency.buckets.empty()) write_latency(row);
    if (const auto split = lines_.find(row.function); split != lines_.end()) {
      write_lines(split->second);
    }
    json_.end_object();
  }

  const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  void write_neighbours(std::string_view key, std::span<const Edge* const> edges,
                        FunctionId Edge::*other, const FlatRow& row) {
    json_.field(fmt::format("{}Count", key), edges.size()).key(key).begin_array();
    for (const Edge* edge : edges.first(std::min(edges.size(), page_.limit(kMostNeighbours)))) {
      const bool counted = section_.function(edge->callee).counted && !edge->demoted;
      json_.begin_array().value(page_.name(section_.function(edge->*other)));
      json_.value(cell_text(total_cell(section_, *edge), section_.scale.format()));
      json_.value(
          cell_text(counted ? section_.scale.count(edge->timed_calls) : Cell{}, Format::number));
      json_.value(rounded_percent(edge->total, row.total)).end_array();
    }
    json_.end_array();
  }

  void write_latency(const FlatRow& row) {
    const Latency& latency = row.latency;
    const Scale scale = section_.scale.single();
    json_.key("latency").begin_object().field("timedOnly", row.demoted);
    page_.array_field("figures",
                      std::array{latency.minimum, latency.percentile(0.5), latency.percentile(0.99),
                                 latency.maximum},
                      [&](Cost time) { return scale.text(time); });
    if (latency.calls() > 1) {
      LogHistogram histogram = latency_histogram(latency, kLatencyBins);
      histogram.low = scale.rounded_cost(histogram.low).number();
      histogram.high = scale.rounded_cost(histogram.high).number();
      page_.histogram_field(histogram, scale.unit_name());
    }
    json_.end_object();
  }

  void write_lines(const FunctionLines& split) {
    std::vector<std::pair<const SampledLine*, std::string_view>> lines;
    for (const CodePart& part : split.parts) {
      for (const SampledLine& line : part.lines) {
        if (!line.file.empty()) lines.emplace_back(&line, part.inlined);
      }
    }
    std::ranges::stable_sort(lines, std::greater(), [](auto& of) { return of.first->samples; });
    lines.resize(std::min(lines.size(), page_.limit(kMostLines)));
    json_.field("samples", split.samples).key("lines").begin_array();
    for (const auto& [line, inlined] : lines) {
      const std::string_view file = file_name(line->file);
      json_.begin_array().value(fmt::format("{}:{}", shorten(file, kSourceWidth), line->line));
      json_.value(shorten(bare_name(inlined), kSourceWidth));
      json_.value(shorten(source_.line(line->file, line->line), kSourceWidth));
      json_.value(line->samples).end_array();
    }
    json_.end_array();
  }

  Page& page_;
  JsonWriter& json_;
  const Section& section_;
  std::vector<Edge> edges_;
  absl::flat_hash_map<FunctionId, std::vector<const Edge*>> callers_;
  absl::flat_hash_map<FunctionId, std::vector<const Edge*>> callees_;
  absl::flat_hash_map<FunctionId, FunctionLines> lines_;
  std::vector<Warning> warnings_;
  SourceText source_;
};

}  // namespace

void write_functions_view(Page& page, const Section& section) {
  // Cutting by total keeps the callers of whatever it keeps.
  ReportOptions options = section.options;
  options.order = Order::total;
  options.limit = std::min(options.limit, page.limit(kMostFunctions));
  const Section by_total(section.profile, options);
  Listing listing;
  const std::vector<Row> rows = listed_functions(by_total, Order::total, listing);

  page.view("functions", "Functions", [&] {
    FunctionDetails details(page, section);
    page.block("functions", "", [&] {
      page.table_field(flat_listing(by_total).table);
      page.json().key("details").begin_array();
      for (const Row& row : rows) details.write(*row.flat);
      page.json().end_array();
    });
    if (listing.omitted > 0) {
      page.note(fmt::format(
          "The table has the {} with the most total time, and leaves out {} with {} of self time.",
          counted(rows.size(), "function"), readable_count(listing.omitted),
          section.scale.text(listing.omitted_self)));
    }
    for (const Warning& warning : details.warnings()) {
      page.note(shorten(warning.message, 2 * kSourceWidth));
    }
  });
}

}  // namespace stint
