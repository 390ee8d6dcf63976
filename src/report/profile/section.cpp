#include "report/profile/section.h"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/pattern.h"
#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

std::vector<bool> functions_matching(const Profile& profile, Patterns patterns) {
  std::vector<bool> matching;
  if (patterns.empty()) return matching;
  matching.reserve(profile.functions.size());
  for (const Function& function : profile.functions) {
    matching.push_back(matches_name(patterns, function.name));
  }
  return matching;
}

Cost time_beneath(const Thread& thread, const std::vector<bool>& roots) {
  std::vector<bool> beneath(thread.nodes.size());
  Cost time = 0;
  for (NodeId id = 0; id < thread.nodes.size(); ++id) {
    const Node& node = thread.nodes[id];
    beneath[id] = roots[node.function] || (node.parent != kNoParent && beneath[node.parent]);
    if (beneath[id]) time += node.self;
  }
  return time;
}

}  // namespace

Section::Section(const Profile& source, const ReportOptions& wanted)
    : profile(source),
      options(wanted),
      threads(all_threads(source)),
      scale(source, source.runs, wanted.in_ticks),
      listed_(functions_matching(source, wanted.patterns)) {
  if (options.share_of == "elapsed") {
    if (profile.elapsed == 0) throw Error("--share-of: the file has no elapsed time");
  } else if (!options.share_of.empty()) {
    share_roots_ = functions_matching(profile, {&options.share_of, 1});
    if (std::ranges::find(share_roots_, true) == share_roots_.end()) {
      throw Error("--share-of: no function matches '{}'", printable(options.share_of));
    }
  }
  add_up(profile.elapsed);
}

Section::Section(const Section& merged, std::vector<const Thread*> members)
    : profile(merged.profile),
      options(merged.options),
      threads(std::move(members)),
      scale(merged.scale.single()),
      parent(&merged) {
  add_up(profile.elapsed / std::max(profile.runs, 1U));
}

void Section::add_up(Cost elapsed) {
  flat = flat_profile(threads, options.recursion);
  for (const FlatRow& row : flat) sum.add(row, false);
  const std::vector<bool>& roots = parent != nullptr ? parent->share_roots_ : share_roots_;
  if (roots.empty()) {
    whole = options.share_of.empty() ? sum.self : elapsed;
    return;
  }
  for (const Thread* thread : threads) whole += time_beneath(*thread, roots);
}

bool Section::lists(FunctionId function) const {
  const std::vector<bool>& listed = parent != nullptr ? parent->listed_ : listed_;
  return listed.empty() || listed[function];
}

std::vector<std::vector<const Thread*>> thread_groups(const Profile& profile, Grouping grouping) {
  std::vector<std::vector<const Thread*>> groups;
  if (grouping == Grouping::merged) return groups;
  std::map<std::uint32_t, std::size_t> group_of_process;
  for (const Thread& thread : profile.threads) {
    const std::size_t place =
        grouping == Grouping::thread
            ? groups.size()
            : group_of_process.try_emplace(thread.process, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&thread);
  }
  return groups;
}

std::optional<std::pair<std::int64_t, std::int64_t>> timestamps_of(const Profile& profile) {
  std::int64_t last = 0;
  if (!profile.origin || __builtin_add_overflow(*profile.origin, profile.elapsed, &last)) return {};
  return std::pair(*profile.origin, last);
}

const Process& process_of(const Profile& profile, const Thread& thread) {
  static const Process unnamed;
  return thread.process < profile.processes.size() ? profile.processes[thread.process] : unnamed;
}

}  // namespace stint
