#include "report/profile/rows.h"

#include <algorithm>
#include <utility>

namespace stint {
namespace {

double sort_key(const Row& row, Order order) {
  const Figures& figures = *row.figures;
  switch (order) {
    case Order::self:
      return static_cast<double>(figures.self);
    case Order::total:
      return static_cast<double>(figures.total);
    case Order::running:
      return static_cast<double>(figures.running());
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

}  // namespace stint
