// Valid profiles with arbitrary contents, for property tests.
#pragma once

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <utility>

#include "model/profile.h"

namespace stint {

class RandomProfile {
 public:
  explicit RandomProfile(std::uint64_t seed) : random_(seed) {}

  // Profiles from one instance or several share some of their functions and paths.
  Profile make(std::size_t functions = 12, std::size_t nodes = 30) {
    Profile profile;
    profile.clock = Clock::wall;
    profile.has_waiting = true;
    profile.command = text();
    profile.host = text();
    profile.date = amount();
    profile.elapsed = amount();
    if (below(2) == 0) profile.calibration = {text(), real(), real(), real(), real(), real()};
    for (std::size_t id = 0; id < functions; ++id) {
      const std::string name = "f" + std::to_string(id * 2 + below(2));
      profile.functions.push_back({name, "app", name + ".c", static_cast<std::uint32_t>(id),
                                   static_cast<FunctionKind>(id % 2), id % 3 != 0});
    }
    for (auto left = 1 + below(3); left > 0; --left) {
      profile.processes.push_back({text(), amount(), text(), 0, std::nullopt});
      if (below(2) == 0) profile.processes.back().rank = below(4);
    }
    for (auto left = 1 + below(3); left > 0; --left) add_thread(profile, nodes);
    profile.lines.push_back({below(functions), {{text(), text(), below(99)}}, count()});
    if (below(2) == 0) profile.warnings.push_back({"unclosed_frame", 1 + count(), text()});
    return profile;
  }

 private:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }
  std::uint64_t count() { return random_() >> (20 + below(44)); }
  Cost amount() { return static_cast<Cost>(count()); }
  double real() { return (below(4096) - 1024.0) / 8; }
  std::string text() {
    std::string bytes(below(6), '\0');
    for (char& byte : bytes) byte = static_cast<char>(below(256));
    return bytes;
  }

  void add_thread(Profile& profile, std::size_t nodes) {
    Thread& thread = profile.threads.emplace_back();
    thread.process = below(profile.processes.size());
    thread.id = amount();
    thread.name = text();
    thread.merged = 1 + below(3);
    thread.start = amount();
    thread.end = thread.start + amount();
    thread.sample_period = 1 + amount();
    std::set<std::pair<NodeId, FunctionId>> paths;
    while (thread.nodes.size() < nodes) {
      Node node;
      node.parent = below(thread.nodes.size() + 1) - 1;
      node.function = below(profile.functions.size());
      if (!paths.emplace(node.parent, node.function).second) continue;
      node.calls = 1 + count();
      node.open_calls = below(2);
      node.overhead = amount();
      node.estimated = amount();
      node.samples = count();
      const Cost waiting = node.waiting.at(below(kWaitKinds)) = amount();
      node.self = amount() + node.estimated + waiting;
      thread.nodes.push_back(node);
    }
    FunctionCalls& calls = thread.functions.emplace_back();
    calls.function = below(profile.functions.size());
    calls.untimed = count();
    for (auto left = below(4); left > 0; --left) calls.latency.add(amount(), 1 + count());
    thread.marks.push_back({text(), count()});
    thread.counters.push_back({text(), 1 + count(), real(), amount(), real(), real(), real()});
  }

  std::mt19937_64 random_;
};

}  // namespace stint
