#include "analysis/diff/gate.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/pattern.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

std::vector<Regression> function_changes(const Diff& diff, const std::string& pattern,
                                         Measure measure) {
  std::vector<Regression> changes;
  for (const FunctionChange& of : diff.functions) {
    if (!matches_name({&pattern, 1}, of.function.name)) continue;
    changes.push_back({of.function.name, measure,
                       measure == Measure::time   ? of.total
                       : measure == Measure::self ? of.self
                                                  : of.calls});
  }
  return changes;
}

// One sum over the stacks that pass through any matching function.
std::vector<Regression> stack_changes(const Diff& diff, const std::string& pattern,
                                      Measure measure) {
  absl::flat_hash_map<std::string_view, bool> matching;
  const auto matches = [&](std::string_view name) {
    const auto [entry, added] = matching.try_emplace(name);
    if (added) entry->second = matches_name({&pattern, 1}, std::string(name));
    return entry->second;
  };
  // A function that allocates nothing in either run is a fair thing to watch.
  bool found = !function_changes(diff, pattern, measure).empty();
  double before = 0;
  double after = 0;
  for (const StackChange& stack : diff.stacks) {
    if (std::ranges::none_of(stack.stack, matches)) continue;
    found = true;
    before += stack.changes[measure].before;
    after += stack.changes[measure].after;
  }
  if (!found) return {};
  return {{pattern, measure, exact_change(before, after)}};
}

std::vector<Regression> watched_changes(const Diff& diff, const Gate& gate, Measure measure) {
  const std::string_view name = name_of(measure);
  if (!diff.whole[measure].known) {
    throw Error("{} is not in both files{}", name,
                measure > Measure::calls ? "; record with: stint run --heap" : "");
  }
  if (gate.functions.empty()) return {{"", measure, diff.whole[measure]}};
  if (measure == Measure::allocator_time) throw Error("{} is known only for the whole run", name);
  std::vector<Regression> watched;
  for (const std::string& pattern : gate.functions) {
    const auto more =
        (measure > Measure::calls ? stack_changes : function_changes)(diff, pattern, measure);
    if (std::ranges::none_of(more, &Change::known, &Regression::change)) {
      throw Error("no function that matches '{}' has a figure for {}", printable(pattern), name);
    }
    watched.insert(watched.end(), more.begin(), more.end());
  }
  return watched;
}

}  // namespace

std::vector<Regression> find_regressions(const Diff& diff, const Gate& gate) {
  std::vector<Regression> regressions;
  for (const Measure measure : gate.measures.empty() ? std::vector{Measure::time} : gate.measures) {
    for (Regression& watched : watched_changes(diff, gate, measure)) {
      if (watched.change.significant() && watched.change.percent() > gate.percent) {
        regressions.push_back(std::move(watched));
      }
    }
  }
  return regressions;
}

}  // namespace stint
