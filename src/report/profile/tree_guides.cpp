#include "report/profile/tree_guides.h"

#include <fmt/core.h>

#include <algorithm>

namespace stint {
namespace {

constexpr std::uint32_t kDeepestPlainTree = 8;
constexpr std::uint32_t kDeepestIndent = 14;

}  // namespace

TreeGuides::TreeGuides(std::span<const std::uint32_t> depths) : places_(depths.size()) {
  std::vector<std::uint32_t> path;
  for (std::uint32_t row = 0; row < depths.size(); ++row) {
    const std::uint32_t depth = depths[row];
    const bool follows_sibling = depth < path.size();
    if (follows_sibling) places_[path[depth]].last = false;
    path.resize(depth);
    places_[row] = {
        .depth = depth, .outer = depth == 0 ? 0 : path.back(), .first = !follows_sibling};
    path.push_back(row);
    compact_ |= depth > kDeepestPlainTree;
  }
  for (Place& place : places_) {
    if (place.depth == 0) continue;
    const Place& parent = places_[place.outer];
    const bool continues_chain = parent.depth > 0 && is_link(parent) && is_link(place);
    place.indent = parent.indent + (continues_chain ? 0 : 1);
    if (continues_chain || parent.indent > kDeepestIndent) place.outer = parent.outer;
  }
}

std::string_view TreeGuides::of(std::size_t row) {
  const Place& place = places_[row];
  if (place.indent == 0) return {};
  if (place.indent > kDeepestIndent) {
    guide_ = fmt::format("[{}] ", place.depth);
  } else if (is_link(place)) {
    guide_ = "↳ ";
  } else {
    guide_ = place.last ? "└ " : "├ ";
  }
  for (const Place* at = &places_[place.outer]; at->indent > 0; at = &places_[at->outer]) {
    guide_.insert(0, at->last ? "  " : "│ ");
  }
  return guide_;
}

}  // namespace stint
