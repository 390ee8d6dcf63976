#include "analysis/diff/matching.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>

namespace stint {
namespace {

constexpr FunctionId kUnmatched = std::numeric_limits<FunctionId>::max();
constexpr std::size_t kWholePath = std::string_view::npos;

// How much two functions of one name must have in common.
struct Likeness {
  std::size_t path_components;
  bool module;
};

// From the strictest. Under the last, only a name that is left once on each side matches.
constexpr std::array<Likeness, 7> kLikenesses = {
    {{kWholePath, true}, {3, true}, {2, true}, {1, true}, {2, false}, {1, false}, {0, false}}};

std::string_view last_components(std::string_view path, std::size_t count) {
  std::size_t start = path.size();
  for (; count > 0; --count) {
    start = start == 0 ? std::string_view::npos : path.rfind('/', start - 1);
    if (start == std::string_view::npos) return path;
  }
  return path.substr(std::min(start + 1, path.size()));
}

}  // namespace

std::vector<FunctionId> match_functions(std::span<const Function> before,
                                        std::span<const Function> after) {
  std::vector<FunctionId> ids(after.size(), kUnmatched);
  std::vector<bool> taken(before.size());
  for (const Likeness& likeness : kLikenesses) {
    using Key = std::array<std::string_view, 3>;
    const auto key_of = [&](const Function& function) -> Key {
      return {function.name, last_components(function.file, likeness.path_components),
              likeness.module ? file_name(function.module) : ""};
    };
    absl::flat_hash_map<Key, std::pair<std::vector<FunctionId>, std::vector<FunctionId>>> groups;
    for (FunctionId id = 0; id < before.size(); ++id) {
      if (!taken[id]) groups[key_of(before[id])].first.push_back(id);
    }
    for (FunctionId id = 0; id < after.size(); ++id) {
      if (ids[id] == kUnmatched) groups[key_of(after[id])].second.push_back(id);
    }
    for (auto& [key, group] : groups) {
      auto& [olds, news] = group;
      if (likeness.path_components == 0 && olds.size() + news.size() != 2) continue;
      // Edits move lines, but seldom change their order.
      std::ranges::stable_sort(olds, {}, [&](FunctionId id) { return before[id].line; });
      std::ranges::stable_sort(news, {}, [&](FunctionId id) { return after[id].line; });
      for (std::size_t pair = 0; pair < std::min(olds.size(), news.size()); ++pair) {
        ids[news[pair]] = olds[pair];
        taken[olds[pair]] = true;
      }
    }
  }
  auto fresh = static_cast<FunctionId>(before.size());
  for (FunctionId& id : ids) {
    if (id == kUnmatched) id = fresh++;
  }
  return ids;
}

}  // namespace stint
