#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/tree.h"
#include "report/views.h"

namespace stint {
namespace {

// Deeper nodes are not indented further, but say their depth.
constexpr std::uint32_t kDeepestIndent = 14;

struct ShownTree {
  std::vector<TreeNode> nodes;
  std::vector<NodeId> row_of;  // By node.
  std::vector<bool> is_last;   // Among the siblings that are shown.
  std::vector<NodeId> anchor;  // The node itself, or its ancestor at the deepest indent.
  mutable std::string guide;   // Of the cell that was last made.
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
  for (auto id = cut; id != paths.end(); ++id) listing.omitted_self += nodes[*id].self;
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
  tree.anchor.resize(nodes.size());
  tree.is_last.assign(nodes.size(), true);
  NodeId just_left = kNoParent;
  const auto enter = [&](NodeId id) {
    const NodeId parent = nodes[id].parent;
    if (just_left != kNoParent && nodes[just_left].parent == parent)
      tree.is_last[just_left] = false;
    tree.anchor[id] = nodes[id].depth > kDeepestIndent ? tree.anchor[parent] : id;
    tree.row_of[id] = static_cast<NodeId>(rows.size());
    rows.push_back(row_for(id));
  };
  if (!paths.empty())
    walk_depth_first(
        nodes, enter, [&](NodeId id) { just_left = id; }, paths);
  return rows;
}

std::string_view guide_of(const ShownTree& tree, NodeId id) {
  tree.guide.clear();
  for (NodeId at = tree.anchor[id]; tree.nodes[at].parent != kNoParent;
       at = tree.nodes[at].parent) {
    const char* const branch = tree.is_last[at] ? "└ " : "├ ";
    const char* const passing = tree.is_last[at] ? "  " : "│ ";
    tree.guide.insert(0, at == id ? branch : passing);
  }
  if (tree.anchor[id] != id) tree.guide += fmt::format("[{}] ", tree.nodes[id].depth);
  return tree.guide;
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
  Column name = rows.column("name", "Function", Format::name, [&tree, &section](const Row& row) {
    Cell cell = name_cell(section, row.function);
    if (section.options.for_people) cell.guide = guide_of(tree, static_cast<NodeId>(row.index));
    return cell;
  });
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
