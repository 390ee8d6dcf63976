#include "analysis/filter.h"

#include <algorithm>

#include "analysis/system_code.h"
#include "analysis/thread_time.h"
#include "model/path_index.h"

namespace stint {
namespace {

std::vector<Node> without_frames(const std::vector<Node>& nodes, const std::vector<bool>& excluded,
                                 FunctionId remainder) {
  std::vector<Node> kept;
  PathIndex index;
  std::vector<NodeId> moved_to(nodes.size());
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    NodeId place = node.parent == kNoParent ? kNoParent : moved_to[node.parent];
    if (!excluded[node.function]) {
      place = index.child(kept, place, node.function);
      kept[place].calls += node.calls;
      kept[place].open_calls += node.open_calls;
    }
    moved_to[id] = place;
    if (place == kNoParent && node.self == 0 && node.overhead == 0) continue;
    if (place == kNoParent) place = index.child(kept, kNoParent, remainder);
    add_own_time(kept[place], node);
  }
  return kept;
}

std::vector<bool> excluded_functions(const Profile& profile, const Exclusions& exclusions) {
  std::vector<bool> excluded;
  excluded.reserve(profile.functions.size());
  for (const Function& function : profile.functions) {
    excluded.push_back(exclusions.covers(function));
  }
  return excluded;
}

}  // namespace

bool Exclusions::covers(const Function& function) const {
  return matches_name(functions, function.name) || matches_path(files, function.file) ||
         matches_path(libraries, function.module) || (system_code && is_system_code(function));
}

void exclude_frames(Profile& profile, const Exclusions& exclusions) {
  const std::vector<bool> excluded = excluded_functions(profile, exclusions);
  if (std::ranges::find(excluded, true) == excluded.end()) return;
  const auto remainder = static_cast<FunctionId>(profile.functions.size());
  profile.functions.push_back({.name = "(excluded)", .module = {}, .file = {}, .counted = false});
  for (Thread& thread : profile.threads) {
    thread.nodes = without_frames(thread.nodes, excluded, remainder);
    std::erase_if(thread.functions, [&](const auto& calls) { return excluded[calls.function]; });
  }
}

void exclude_lines(Profile& profile, const Exclusions& exclusions) {
  const std::vector<bool> excluded = excluded_functions(profile, exclusions);
  std::erase_if(profile.lines, [&](const LineSamples& line) { return excluded[line.function]; });
  for (LineSamples& line : profile.lines) {
    if (line.inlined.empty()) continue;
    const auto first_kept =
        std::find_if(line.inlined.begin(), line.inlined.end() - 1, [&](const SourceLine& frame) {
          return !exclusions.covers({.name = frame.function, .module = {}, .file = frame.file});
        });
    line.inlined.erase(line.inlined.begin(), first_kept);
  }
}

bool thread_matches(const Profile& profile, const Thread& thread, Patterns threads,
                    Patterns processes) {
  if (!threads.empty() && !matches_text(threads, std::to_string(thread.id)) &&
      !matches_text(threads, thread.name)) {
    return false;
  }
  if (processes.empty()) return true;
  const Process& process = profile.processes.at(thread.process);
  return matches_text(processes, std::to_string(process.id)) ||
         matches_text(processes, process.command) ||
         matches_path(processes, process.command.substr(0, process.command.find(' ')));
}

void keep_threads(Profile& profile, Patterns threads, Patterns processes) {
  std::erase_if(profile.threads, [&](const Thread& thread) {
    return !thread_matches(profile, thread, threads, processes);
  });
}

void restore_overhead(Profile& profile) {
  for (Thread& thread : profile.threads) {
    for (Node& node : thread.nodes) node.self += node.overhead;
  }
}

}  // namespace stint
