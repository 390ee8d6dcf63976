#include "report/profile/rows.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <utility>

namespace stint {
namespace {

struct WaitName {
  std::string_view key;
  std::string_view label;
  std::string_view heading;
};

constexpr std::array<WaitName, kWaitKinds> kWaitNames = {{
    {"waiting_other", "other", "Other"},
    {"waiting_lock", "lock", "Lock"},
    {"waiting_io", "I/O", "I/O"},
    {"waiting_sleep", "sleep", "Sleep"},
    {"waiting_preempted", "preempted", "Preempted"},
}};

double sort_key(const Row& row, Order order) {
  const Figures& figures = *row.figures;
  switch (order) {
    case Order::self:
      return static_cast<double>(figures.self);
    case Order::total:
      return static_cast<double>(figures.total);
    case Order::running:
      return static_cast<double>(figures.self - figures.all_waiting());
    case Order::waiting:
      return static_cast<double>(figures.all_waiting());
    case Order::calls:
      return static_cast<double>(row.calls());
    case Order::per_call:
      if (row.calls() == 0 || !row.has_every_call() || figures.partial) return 0;
      return static_cast<double>(figures.total) / static_cast<double>(row.calls());
    default:
      return 0;
  }
}

struct Doubts {
  bool estimated = false;
  bool unseen = false;  // By any sample.
  bool drowned = false;
  double uncertainty = 0;
};

Cell figure_cell(const Section& section, const Figures& figures, Cost figure, Doubts doubts) {
  const Scale& scale = section.scale;
  if (figures.partial) return scale.cost(figure, Quality::at_least);
  if (doubts.drowned && !section.options.uncorrected) return scale.cost(figure, Quality::drowned);
  // A number of samples is exact, whatever it may be taken to estimate.
  if (!doubts.estimated || scale.unit() == Unit::samples) return scale.cost(figure);
  const auto size = static_cast<double>(figure);
  if (doubts.unseen && size < doubts.uncertainty && section.options.for_people) {
    return scale.rounded_cost(size + doubts.uncertainty, Quality::below);
  }
  return scale.cost(figure, Quality::estimate);
}

}  // namespace

void sort_rows(std::vector<Row>& rows, const Section& section, Order usual) {
  const Order order = section.options.order == Order::usual ? usual : section.options.order;
  if (order != Order::first) {
    // Many rows tie at zero. People still want the larger of them first.
    const Order second = order == Order::self ? Order::total : Order::self;
    const bool has_second = section.options.for_people && order != Order::name;
    using Keyed = std::pair<std::pair<double, double>, Row>;
    std::vector<Keyed> keyed;
    keyed.reserve(rows.size());
    for (const Row& row : rows) {
      keyed.push_back({{sort_key(row, order), has_second ? sort_key(row, second) : 0}, row});
    }
    std::ranges::stable_sort(keyed, [&](const Keyed& left, const Keyed& right) {
      if (left.first != right.first) return left.first > right.first;
      const FunctionId one = left.second.function;
      const FunctionId other = right.second.function;
      return one != other && section.function(one).name < section.function(other).name;
    });
    std::ranges::transform(keyed, rows.begin(), &Keyed::second);
  }
  if (section.options.reversed) std::ranges::reverse(rows);
}

std::vector<Row> listed_functions(const Section& section, Order usual, Listing& listing) {
  std::vector<Row> rows;
  for (const FlatRow& row : section.flat) {
    if (section.lists(row.function)) rows.push_back(Row::of(row));
  }
  sort_rows(rows, section, usual);
  cut_to_limit(rows, section, listing);
  return rows;
}

void cut_to_limit(std::vector<Row>& rows, const Section& section, Listing& listing) {
  for (; rows.size() > section.options.limit; rows.pop_back()) {
    ++listing.omitted;
    listing.omitted_self += rows.back().figures->self;
  }
}

Cell name_cell(const Section& section, FunctionId id) {
  const Function& function = section.function(id);
  return {.value = std::string_view(function.name), .identity = &function};
}

Cell self_cell(const Section& section, const Figures& figures) {
  const bool estimated = figures.estimated > 0 || figures.sample_period > 0;
  // That a function which only calls others takes next to no time is beyond doubt.
  const bool drowned = figures.self_drowned() && figures.overhead > figures.total / 100;
  return figure_cell(section, figures, figures.self,
                     {estimated, figures.samples == 0, drowned, figures.self_uncertainty()});
}

Cell total_cell(const Section& section, const Figures& figures) {
  return figure_cell(section, figures, figures.total,
                     {figures.total_estimated, figures.total_samples == 0, figures.total_drowned(),
                      figures.total_uncertainty()});
}

Cell uncertainty_cell(const Section& section, const Figures& figures, double margin) {
  // Another tool's "samples" may be weights of any kind, from which no margin follows.
  if (figures.partial || section.scale.unit() == Unit::samples) return {};
  return section.scale.rounded_cost(margin);
}

Cell per_call_cell(const Section& section, const Row& row, Cost cost, Quality quality) {
  const bool known = section.function(row.function).counted && row.has_every_call() &&
                     row.calls() > 0 && quality != Quality::at_least && quality != Quality::below;
  if (!known) return {};
  const double mean = static_cast<double>(cost) / static_cast<double>(row.calls());
  return section.scale.single().rounded_cost(mean, quality);
}

std::string_view wait_label(std::size_t kind) { return kWaitNames.at(kind).label; }

void append(std::vector<Column>& columns, std::vector<Column> more) {
  std::ranges::move(more, std::back_inserter(columns));
}

RowColumns::RowColumns(const Section& section, std::vector<Row> rows,
                       std::shared_ptr<const void> analysis)
    : section_(section),
      shared_(std::make_shared<Shared>(Shared{std::move(rows), std::move(analysis)})) {}

Column RowColumns::column(std::string key, std::string heading, Format format, CellOf cell) const {
  return {std::move(key), std::move(heading), format,
          [shared = shared_, cell_of = std::move(cell)](std::size_t row) {
            return cell_of(shared->rows[row]);
          }};
}

Column RowColumns::extra(std::string key, std::string heading, Format format, CellOf cell) const {
  Column made = column(std::move(key), std::move(heading), format, std::move(cell));
  made.shown = false;
  return made;
}

Column RowColumns::name(std::string key) const {
  return column(std::move(key), "Function", Format::name,
                [&section = section_](const Row& row) { return name_cell(section, row.function); });
}

Column RowColumns::calls() const {
  return column("calls", "Calls", Format::number, [&section = section_](const Row& row) {
    if (!section.function(row.function).counted) return Cell{};
    if (row.has_every_call()) return section.scale.count(row.calls());
    return row.calls() == 0 ? Cell{} : section.scale.count(row.calls(), Quality::at_least);
  });
}

Column RowColumns::per_call() const {
  Column made = column("total_per_call", "Per call", section_.scale.format(),
                       [&section = section_](const Row& row) {
                         const Quality quality = total_cell(section, *row.figures).quality;
                         return per_call_cell(section, row, row.figures->total, quality);
                       });
  made.expendable = 4;
  return made;
}

Column RowColumns::timing() const {
  return extra("timing", "Timing", Format::label, [&section = section_](const Row& row) {
    return Cell{name_of(row.figures->timing(section.function(row.function)))};
  });
}

Column RowColumns::level() const {
  return column("level", "Level", Format::number,
                [](const Row& row) { return Cell{std::uint64_t{row.level}}; });
}

Column RowColumns::open_calls() const {
  return extra("open_calls", "Open", Format::number, [&section = section_](const Row& row) {
    return section.scale.count(row.figures->open_calls);
  });
}

Column RowColumns::cost(Figure figure) const {
  const bool self = figure == Figure::self;
  return column(self ? "self" : "total", self ? "Self" : "Total", section_.scale.format(),
                [&section = section_, self](const Row& row) {
                  return (self ? self_cell : total_cell)(section, *row.figures);
                });
}

std::vector<Column> RowColumns::leading(Figure figure) const {
  const bool self = figure == Figure::self;
  const auto amount = [self](const Row& row) {
    return static_cast<double>(self ? row.figures->self : row.figures->total);
  };
  const auto uncertainty = [self](const Row& row) {
    return self ? row.figures->self_uncertainty() : row.figures->total_uncertainty();
  };
  const Section& section = section_;
  const std::string key = self ? "self" : "total";
  Column margin = column("", "", Format::margin, [=, &section](const Row& row) {
    const Cell shown = (self ? self_cell : total_cell)(section, *row.figures);
    const bool has_margin = shown.quality == Quality::estimate && uncertainty(row) > 0;
    return has_margin ? percent_cell(uncertainty(row), amount(row)) : Cell{};
  });
  Column bar = column("", "", Format::bar, [=](const Row& row) {
    return Cell{.value = amount(row),
                .shaded = self ? static_cast<double>(row.figures->all_waiting()) : 0};
  });
  margin.expendable = 1;
  bar.expendable = 2;
  return {cost(figure), margin,
          extra(key + "_uncertainty", "Margin", section.scale.format(),
                [=, &section](const Row& row) {
                  return uncertainty_cell(section, *row.figures, uncertainty(row));
                }),
          column(key + "_percent", "Share", Format::percent,
                 [=, &section](const Row& row) {
                   if (row.figures->partial) return Cell{};
                   return percent_cell(amount(row), static_cast<double>(section.whole));
                 }),
          bar};
}

std::vector<Column> RowColumns::waiting() const {
  const Section& section = section_;
  const auto waited = [&section](const Row& row, Cost time) {
    if (!section.profile.has_waiting) return Cell{};
    if (time == 0 && section.options.for_people) return Cell{std::string_view()};
    return section.scale.cost(time, row.figures->partial ? Quality::at_least : Quality::exact);
  };
  const Format format = section.scale.format();
  std::vector<Column> columns = {column("waiting", "Waiting", format, [=](const Row& row) {
    return waited(row, row.figures->all_waiting());
  })};
  // A little preemption is in every run, and does not deserve a column.
  constexpr Cost kNoticeable = 50;
  columns[0].shown = section.sum.all_waiting() > section.sum.self / kNoticeable;
  columns[0].shown |= section.options.waiting;
  columns[0].expendable = section.options.waiting ? 0 : 3;
  for (std::size_t kind = 0; kind < kWaitKinds && section.profile.has_waiting; ++kind) {
    const WaitName& name = kWaitNames.at(kind);
    columns.push_back(
        column(std::string(name.key), std::string(name.heading), format,
               [=](const Row& row) { return waited(row, row.figures->waiting[kind]); }));
    columns.back().shown = section.options.waiting && section.sum.waiting.at(kind) > 0;
  }
  return columns;
}

std::vector<Column> RowColumns::timed_parts() const {
  const Section& section = section_;
  std::vector<Column> columns = {
      extra("timed_calls", "Timed calls", Format::number,
            [&section](const Row& row) { return section.scale.count(row.figures->timed_calls); })};
  if (!section.sum.partial && (section.parent == nullptr || !section.parent->sum.partial)) {
    return columns;
  }
  const auto timed = [&](const char* key, const char* heading, Cost Figures::*figure) {
    columns.push_back(extra(key, heading, section.scale.format(), [=, &section](const Row& row) {
      return row.figures->partial ? section.scale.cost(row.figures->*figure) : Cell{};
    }));
  };
  timed("timed_self", "Timed self", &Figures::self);
  timed("timed_total", "Timed total", &Figures::total);
  return columns;
}

Column RowColumns::self_of_total() const {
  return extra("self_of_total_percent", "Self/total", Format::percent, [](const Row& row) {
    if (row.figures->partial) return Cell{};
    return percent_cell(static_cast<double>(row.figures->self),
                        static_cast<double>(row.figures->total));
  });
}

}  // namespace stint
