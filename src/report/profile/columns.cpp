#include "report/profile/columns.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "report/profile/cells.h"
#include "report/wait_names.h"

namespace stint {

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
            // Sorted rows point all over their analysis.
            constexpr std::size_t kRowsAhead = 8;
            const std::vector<Row>& rows = shared->rows;
            const Figures* soon = rows[std::min(row + kRowsAhead, rows.size() - 1)].figures;
            __builtin_prefetch(&soon->total);
            __builtin_prefetch(&soon->ceiling);
            __builtin_prefetch(&soon->partial);
            return cell_of(rows[row]);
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
  made.expendable = kPerCall;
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
  margin.expendable = kMargin;
  bar.expendable = kBar;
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
  columns[0].expendable = section.options.waiting ? 0 : int{kWaiting};
  for (std::size_t kind = 0; kind < kWaitKinds && section.profile.has_waiting; ++kind) {
    const WaitName& name = kWaitNames.at(kind);
    columns.push_back(
        column(fmt::format("waiting_{}", name.key), std::string(name.heading), format,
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
