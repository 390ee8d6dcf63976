#include <utility>

#include "analysis/heap/by_function.h"
#include "report/profile/cells.h"
#include "report/profile/columns.h"
#include "report/profile/views.h"

namespace stint {
namespace {

std::vector<Column> latency_columns(const Section& section, const RowColumns& rows) {
  const auto statistic = [&](const char* key, const char* heading, auto of) {
    Column column =
        rows.column(key, heading, section.scale.format(), [=, &section](const Row& row) {
          const Latency& latency = row.flat->latency;
          if (latency.buckets.empty()) return Cell{};
          return section.scale.single().cost(
              of(latency), row.flat->demoted ? Quality::timed_only : Quality::exact);
        });
    column.shown = section.options.latency;
    return column;
  };
  return {statistic("timed_min", "Min", [](const Latency& of) { return of.minimum; }),
          statistic("timed_median", "Median", [](const Latency& of) { return of.percentile(0.5); }),
          statistic("timed_p99", "p99", [](const Latency& of) { return of.percentile(0.99); }),
          statistic("timed_max", "Max", [](const Latency& of) { return of.maximum; })};
}

std::vector<Column> detail_columns(const Section& section, const RowColumns& rows) {
  const Format cost = section.scale.format();
  return {rows.extra("total_uncertainty", "Margin", cost,
                     [&section](const Row& row) {
                       return uncertainty_cell(section, *row.flat, row.flat->total_uncertainty());
                     }),
          rows.extra("total_percent", "Total share", Format::percent,
                     [&section](const Row& row) {
                       if (row.flat->partial) return Cell{};
                       return percent_cell(static_cast<double>(row.flat->total),
                                           static_cast<double>(section.whole));
                     }),
          rows.self_of_total(),
          rows.extra("self_per_call", "Self/call", cost,
                     [&section](const Row& row) {
                       const Quality quality = self_cell(section, *row.flat).quality;
                       return per_call_cell(section, row, row.flat->self, quality);
                     }),
          rows.extra("overhead", "Overhead", cost,
                     [&section](const Row& row) { return section.scale.cost(row.flat->overhead); }),
          rows.extra("samples", "Samples", Format::number,
                     [&section](const Row& row) { return section.scale.count(row.flat->samples); }),
          rows.open_calls()};
}

// The heap is not kept by thread, so only the merged table has these. Without stacks, nothing says
// which function allocated.
std::vector<Column> allocation_columns(const Section& section, const RowColumns& rows) {
  const std::optional<Heap>& heap = section.profile.heap;
  if (!heap || section.parent != nullptr) return {};
  if (heap->stacks.empty() && heap->total.allocations != 0) return {};
  const auto functions = std::make_shared<std::vector<FunctionAllocations>>(
      allocations_by_function(section.profile, section.flat));
  const auto cell = [&](auto part, auto amount) {
    return [=, &section](const Row& row) {
      return row.level > 1 ? Cell{} : section.scale.count((*functions)[row.function].*part.*amount);
    };
  };
  constexpr auto kCount = &HeapAmounts::allocations;
  constexpr auto kBytes = &HeapAmounts::allocated_bytes;
  constexpr auto kTotal = &FunctionAllocations::total;
  constexpr auto kSelf = &FunctionAllocations::self;
  Column count = rows.column("allocations", "Allocs", Format::number, cell(kTotal, kCount));
  Column bytes = rows.column("allocated_bytes", "Allocated", Format::bytes, cell(kTotal, kBytes));
  bytes.expendable = kAllocated;
  if (section.options.latency || section.options.waiting) {
    count.expendable = bytes.expendable = kUnasked;
  }
  return {count, bytes,
          rows.extra("self_allocations", "Self allocs", Format::number, cell(kSelf, kCount)),
          rows.extra("self_allocated_bytes", "Self allocated", Format::bytes, cell(kSelf, kBytes))};
}

std::vector<Column> origin_columns(const Section& section, const RowColumns& rows) {
  const auto path = [&](const char* key, const char* heading, std::string Function::*field) {
    return rows.extra(key, heading, Format::text, [=, &section](const Row& row) {
      return unless_empty(section.function(row.function).*field);
    });
  };
  return {rows.extra("kind", "Kind", Format::label,
                     [&section](const Row& row) {
                       const bool scope =
                           section.function(row.function).kind == FunctionKind::scope;
                       return Cell{std::string_view(scope ? "scope" : "function")};
                     }),
          path("module", "Module", &Function::module), path("file", "File", &Function::file),
          rows.extra("line", "Line", Format::identifier, [&section](const Row& row) {
            return unless_zero(section.function(row.function).line);
          })};
}

}  // namespace

Listing flat_listing(const Section& section) {
  using Figure = RowColumns::Figure;
  Listing listing;
  const Order usual = section.options.waiting ? Order::waiting : Order::self;
  const RowColumns rows(section, listed_functions(section, usual, listing));
  listing.table.rows = rows.size();
  std::vector<Column>& columns = listing.table.columns;

  // Programs get the name first. People get it last, where its length does no harm.
  columns = {rows.name()};
  columns.back().shown = false;
  append(columns, rows.leading(Figure::self));
  append(columns, rows.waiting());
  append(columns, {rows.cost(Figure::total), rows.calls(), rows.per_call(), rows.timing()});
  if (section.options.recursion == Recursion::by_level) columns.push_back(rows.level());
  // Figures that were asked for come before the usual ones.
  for (Column& column : columns) {
    const bool ordinary = column.key == "total" || column.key == "self_percent";
    if (ordinary && (section.options.latency || section.options.waiting))
      column.expendable = kMargin;
  }
  append(columns, allocation_columns(section, rows));
  append(columns, rows.timed_parts());
  append(columns, latency_columns(section, rows));
  append(columns, detail_columns(section, rows));
  append(columns, origin_columns(section, rows));
  columns.push_back(rows.name(""));
  return listing;
}

}  // namespace stint
