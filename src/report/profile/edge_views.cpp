// Direct call pairs: all of them, or those around chosen functions.
#include <absl/container/flat_hash_map.h>

#include <utility>

#include "analysis/edges.h"
#include "report/profile/cells.h"
#include "report/profile/columns.h"
#include "report/profile/views.h"

namespace stint {
namespace {

enum class Relation : std::uint8_t { caller, function, callee };

struct Neighbourhoods {
  struct Entry {
    Relation relation = Relation::function;
    Row centre;
    FunctionId named = 0;  // A caller's row has the figures of the function that it called.
    std::uint32_t level = 0;
    bool first = false;
  };
  std::vector<Edge> edges;
  std::vector<Entry> entries;
};

Row callee_row(const std::vector<Edge>& edges, std::size_t index) {
  const Edge& edge = edges[index];
  return {&edge, edge.callee, edge.callee_level, nullptr, index};
}

std::vector<Edge> listed_edges(const Section& section) {
  return call_edges(section.threads, section.options.recursion,
                    [&](FunctionId function) { return section.lists(function); });
}

std::vector<Row> neighbourhood_rows(Neighbourhoods& found, const Section& section,
                                    Listing& listing) {
  struct Sides {
    std::vector<Row> callers;
    std::vector<Row> callees;
  };
  const std::vector<Row> centres = listed_functions(section, Order::total, listing);
  absl::flat_hash_map<std::pair<FunctionId, std::uint32_t>, Sides> sides;
  for (const Row& centre : centres) sides[{centre.function, centre.level}];
  for (std::size_t index = 0; index < found.edges.size(); ++index) {
    const Edge& edge = found.edges[index];
    if (const auto to = sides.find({edge.callee, edge.callee_level}); to != sides.end()) {
      to->second.callers.push_back(callee_row(found.edges, index));
    }
    if (const auto from = sides.find({edge.caller, edge.caller_level}); from != sides.end()) {
      from->second.callees.push_back(callee_row(found.edges, index));
    }
  }

  std::vector<Row> rows;
  for (const Row& centre : centres) {
    const std::size_t first = rows.size();
    const auto add = [&](Row row, Relation relation, FunctionId named, std::uint32_t level) {
      row.index = rows.size();
      found.entries.push_back({relation, centre, named, level, rows.size() == first});
      rows.push_back(row);
    };
    Sides& around = sides[{centre.function, centre.level}];
    sort_and_cut(around.callers, section, Order::total, listing);
    sort_and_cut(around.callees, section, Order::total, listing);
    for (const Row& row : around.callers) {
      const Edge& edge = found.edges[row.index];
      add(row, Relation::caller, edge.caller, edge.caller_level);
    }
    add(centre, Relation::function, centre.function, centre.level);
    for (const Row& row : around.callees) add(row, Relation::callee, row.function, row.level);
  }
  listing.omitted_self = 0;  // The same time is in a function's row and in its edges.
  return rows;
}

std::vector<Column> edge_figures(const RowColumns& rows) {
  std::vector<Column> columns = rows.leading(RowColumns::Figure::total);
  append(columns,
         {rows.cost(RowColumns::Figure::self), rows.calls(), rows.per_call(), rows.timing()});
  append(columns, rows.timed_parts());
  return columns;
}

}  // namespace

Listing callers_listing(const Section& section) {
  Listing listing;
  const auto owned = std::make_shared<Neighbourhoods>();
  owned->edges = listed_edges(section);
  const RowColumns rows(section, neighbourhood_rows(*owned, section, listing), owned);
  const auto& entries = owned->entries;
  Table& table = listing.table;
  table.rows = rows.size();
  table.starts_group = [&entries](std::size_t row) { return entries[row].first; };
  table.is_strong = [&entries](std::size_t row) {
    return entries[row].relation == Relation::function;
  };

  const auto relation_of = [&entries](const Row& row) {
    return static_cast<std::size_t>(entries[row.index].relation);
  };
  table.columns = {
      rows.extra(
          "function", "Around", Format::name,
          [&](const Row& row) { return name_cell(section, entries[row.index].centre.function); }),
      rows.extra("relation", "Relation", Format::label, [=](const Row& row) {
        constexpr std::array<std::string_view, 3> kNames = {"caller", "function", "callee"};
        return Cell{kNames.at(relation_of(row))};
      })};
  append(table.columns, edge_figures(rows));
  if (section.options.recursion == Recursion::by_level) {
    table.columns.push_back(rows.column("level", "Level", Format::number, [&](const Row& row) {
      return Cell{std::uint64_t{entries[row.index].level}};
    }));
  }
  table.columns.push_back(
      rows.column("name", "Function", Format::name, [&, relation_of](const Row& row) {
        constexpr std::array<std::string_view, 3> kGuides = {"  from ", "", "  calls "};
        Cell cell = name_cell(section, entries[row.index].named);
        cell.guide = kGuides.at(relation_of(row));
        return cell;
      }));
  return listing;
}

Listing edges_listing(const Section& section) {
  Listing listing;
  const auto owned = std::make_shared<std::vector<Edge>>(listed_edges(section));
  const std::vector<Edge>& edges = *owned;
  std::vector<Row> listed;
  listed.reserve(edges.size());
  for (std::size_t index = 0; index < edges.size(); ++index) {
    listed.push_back(callee_row(edges, index));
  }
  sort_and_cut(listed, section, Order::total, listing);
  const RowColumns rows(section, std::move(listed), owned);
  listing.table.rows = rows.size();
  std::vector<Column>& columns = listing.table.columns;

  columns = edge_figures(rows);
  const auto add_end = [&](const std::string& key, const char* heading, FunctionId Edge::*function,
                           std::uint32_t Edge::*level) {
    if (section.options.recursion == Recursion::by_level) {
      columns.push_back(rows.column(
          key + "_level", "Level", Format::number,
          [&, level](const Row& row) { return Cell{std::uint64_t{edges[row.index].*level}}; }));
    }
    columns.push_back(rows.column(key, heading, Format::name, [&, function](const Row& row) {
      return name_cell(section, edges[row.index].*function);
    }));
  };
  add_end("caller", "Caller", &Edge::caller, &Edge::caller_level);
  add_end("callee", "Callee", &Edge::callee, &Edge::callee_level);
  return listing;
}

}  // namespace stint
