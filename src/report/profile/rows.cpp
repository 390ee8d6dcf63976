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

// Puts the first `wanted` rows in order, and the others behind them in any order.
void sort_first(std::span<Row> rows, std::size_t wanted, const Section& section, Order usual) {
  if (rows.size() <= 1) return;
  const Order order = section.options.order == Order::usual ? usual : section.options.order;
  // Many rows tie at zero. People still want the larger of them first.
  const Order second = order == Order::self ? Order::total : Order::self;
  const bool has_second =
      section.options.for_people && order != Order::name && order != Order::first;
  struct Keyed {
    std::pair<double, double> keys;
    FunctionId function;
    std::uint32_t place;
  };
  std::vector<Keyed> keyed;
  keyed.reserve(rows.size());
  for (const Row& row : rows) {
    keyed.push_back({{sort_key(row, order), has_second ? sort_key(row, second) : 0},
                     row.function,
                     static_cast<std::uint32_t>(keyed.size())});
  }
  const auto precedes = [&](const Keyed& left, const Keyed& right) {
    if (left.keys != right.keys) return left.keys > right.keys;
    const int names =
        order == Order::first || left.function == right.function
            ? 0
            : section.function(left.function).name.compare(section.function(right.function).name);
    return names != 0 ? names < 0 : left.place < right.place;
  };
  const auto is_listed_before = [&](const Keyed& one, const Keyed& other) {
    return section.options.reversed ? precedes(other, one) : precedes(one, other);
  };
  const auto cut = keyed.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, keyed.size()));
  std::ranges::nth_element(keyed, cut, is_listed_before);
  std::sort(keyed.begin(), cut, is_listed_before);
  const std::vector<Row> unsorted(rows.begin(), rows.end());
  std::ranges::transform(keyed, rows.begin(),
                         [&](const Keyed& key) { return unsorted[key.place]; });
}

}  // namespace

void sort_rows(std::span<Row> rows, const Section& section, Order usual) {
  sort_first(rows, rows.size(), section, usual);
}

void sort_and_cut(std::vector<Row>& rows, const Section& section, Order usual, Listing& listing) {
  sort_first(rows, section.options.limit, section, usual);
  for (; rows.size() > section.options.limit; rows.pop_back()) {
    ++listing.omitted;
    listing.omitted_self += rows.back().figures->self;
  }
}

std::vector<Row> listed_functions(const Section& section, Order usual, Listing& listing) {
  std::vector<Row> rows;
  for (const FlatRow& row : section.flat) {
    if (section.lists(row.function)) rows.push_back(Row::of(row));
  }
  sort_and_cut(rows, section, usual, listing);
  return rows;
}

}  // namespace stint
