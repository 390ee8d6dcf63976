#include "analysis/filter.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

#include "support/cpp_names.h"

namespace stint {
namespace {

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_system_path(const std::string& path) {
  static constexpr std::array<std::string_view, 7> kFolders = {
      "/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/",
      "/lib/",         "/lib64/",   "[vdso]"};
  if (path.find("..") == std::string::npos) return starts_with_any(path, kFolders);
  // Clang names its library's headers by way of /usr/bin/../lib/gcc.
  return starts_with_any(std::filesystem::path(path).lexically_normal().native(), kFolders);
}

bool is_system_code(const Function& function) {
  static constexpr std::array<std::string_view, 3> kNamespaces = {
      "std::", "__gnu_cxx::", "__cxxabiv1::"};
  return function.kind == FunctionKind::function &&
         (is_system_path(function.module) || is_system_path(function.file) ||
          starts_with_any(bare_name(function.name), kNamespaces));
}

void add_self(Node& to, const Node& from) {
  to.self += from.self;
  to.overhead += from.overhead;
  to.estimated += from.estimated;
  to.samples += from.samples;
  for (std::size_t kind = 0; kind < kWaitKinds; ++kind) to.waiting[kind] += from.waiting[kind];
}

std::vector<Node> without_frames(const std::vector<Node>& nodes, const std::vector<bool>& excluded,
                                 FunctionId remainder) {
  std::vector<Node> kept;
  absl::flat_hash_map<std::pair<NodeId, FunctionId>, NodeId> children;
  const auto child_of = [&](NodeId parent, FunctionId function) {
    const auto [place, added] = children.try_emplace(std::pair(parent, function), kept.size());
    if (added) kept.push_back({.parent = parent, .function = function});
    return place->second;
  };
  std::vector<NodeId> moved_to(nodes.size());
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const Node& node = nodes[id];
    NodeId place = node.parent == kNoParent ? kNoParent : moved_to[node.parent];
    if (!excluded[node.function]) {
      place = child_of(place, node.function);
      kept[place].calls += node.calls;
      kept[place].open_calls += node.open_calls;
    }
    moved_to[id] = place;
    if (place == kNoParent && node.self == 0 && node.overhead == 0) continue;
    if (place == kNoParent) place = child_of(kNoParent, remainder);
    add_self(kept[place], node);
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
