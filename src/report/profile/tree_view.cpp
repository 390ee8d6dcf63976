#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/tree.h"
#include "report/profile/columns.h"
#include "report/profile/tree_guides.h"
#include "report/profile/views.h"

namespace stint {
namespace {

struct ShownTree {
  std::vector<TreeNode> nodes;
  std::vector<NodeId> row_of;  // By node.
};

// The paths that lead to a listed function, and those beneath it.
std::vector<NodeId> paths_through_listed(const std::vector<TreeNode>& nodes,
                                         const Section& section) {
  const auto count = static_cast<NodeId>(nodes.size());
  std::vector<bool> wanted(count);
  for (NodeId id = 0; id < count; ++id) {
    const NodeId parent = nodes[id].parent;
    wanted[id] = section.lists(nodes[id].function) || (parent != kNoParent && wanted[parent]);
  }
  std::vector<NodeId> paths;
  for (NodeId id = count; id-- > 0;) {
    if (!wanted[id]) continue;
    paths.push_back(id);
    if (nodes[id].parent != kNoParent) wanted[nodes[id].parent] = true;
  }
  std::ranges::reverse(paths);
  return paths;
}

// The limit keeps the largest totals. A parent comes before its children in that order, so what is
// left is still a tree.
void keep_largest(std::vector<NodeId>& paths, const std::vector<TreeNode>& nodes, std::size_t limit,
                  Listing& listing) {
  if (paths.size() <= limit) return;
  const auto cut = paths.begin() + static_cast<std::ptrdiff_t>(limit);
  std::ranges::nth_element(paths, cut, {},
                           [&](NodeId id) { return std::pair(-nodes[id].total, id); });
  listing.omitted = paths.size() - limit;
  paths.resize(limit);
  std::ranges::sort(paths);
}

std::vector<Row> depth_first_rows(ShownTree& tree, const Section& section, Listing& listing) {
  const std::vector<TreeNode>& nodes = tree.nodes;
  std::vector<NodeId> paths = paths_through_listed(nodes, section);
  keep_largest(paths, nodes, section.options.limit, listing);
  const auto row_for = [&](NodeId id) {
    return Row{&nodes[id], nodes[id].function, 0, nullptr, id};
  };
  std::vector<Row> rows(paths.size());
  std::ranges::transform(paths, rows.begin(), row_for);
  sort_rows(rows, section, Order::total);
  std::ranges::transform(rows, paths.begin(), &Row::index);

  rows.clear();
  tree.row_of.resize(nodes.size());
  const auto enter = [&](NodeId id) {
    tree.row_of[id] = static_cast<NodeId>(rows.size());
    rows.push_back(row_for(id));
  };
  const auto leave = [](NodeId /*id*/) {};
  if (!paths.empty()) walk_depth_first(nodes, enter, leave, paths);
  return rows;
}

void add_guides(Column& name, const Column& depth, std::size_t rows) {
  std::vector<std::uint32_t> depths(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    depths[row] = static_cast<std::uint32_t>(depth.cell(row).number());
  }
  name.cell = [plain = name.cell, guides = std::make_shared<TreeGuides>(depths)](std::size_t row) {
    Cell cell = plain(row);
    cell.guide = guides->of(row);
    return cell;
  };
}

}  // namespace

Listing tree_listing(const Section& section) {
  using Figure = RowColumns::Figure;
  Listing listing;
  const auto owned = std::make_shared<ShownTree>();
  owned->nodes = call_tree(section.threads, section.options.recursion);
  const RowColumns rows(section, depth_first_rows(*owned, section, listing), owned);
  const ShownTree& tree = *owned;
  listing.table.rows = rows.size();
  std::vector<Column>& columns = listing.table.columns;

  columns = {
      rows.extra("id", "Id", Format::identifier,
                 [&tree](const Row& row) { return Cell{std::uint64_t{tree.row_of[row.index]}}; }),
      rows.extra("parent", "Parent", Format::identifier,
                 [&tree](const Row& row) {
                   const NodeId parent = tree.nodes[row.index].parent;
                   return parent == kNoParent ? Cell{} : Cell{std::uint64_t{tree.row_of[parent]}};
                 }),
      rows.extra("depth", "Depth", Format::number, [&tree](const Row& row) {
        return Cell{std::uint64_t{tree.nodes[row.index].depth}};
      })};
  Column name = rows.name();
  if (section.options.for_people) add_guides(name, columns.back(), rows.size());
  append(columns, rows.leading(Figure::total));
  columns.push_back(rows.cost(Figure::self));
  append(columns, rows.waiting());
  append(columns, {rows.calls(), rows.per_call(), rows.timing(), rows.self_of_total()});
  columns.push_back(
      rows.extra("parent_percent", "Of parent", Format::percent, [&tree](const Row& row) {
        const NodeId parent = tree.nodes[row.index].parent;
        if (parent == kNoParent || row.figures->partial || tree.nodes[parent].partial)
          return Cell{};
        return percent_cell(static_cast<double>(row.figures->total),
                            static_cast<double>(tree.nodes[parent].total));
      }));
  append(columns, rows.timed_parts());
  columns.push_back(rows.open_calls());
  columns.push_back(std::move(name));
  return listing;
}

}  // namespace stint
