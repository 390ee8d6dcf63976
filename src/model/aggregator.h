#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/events.h"
#include "model/path_index.h"
#include "model/profile.h"

namespace stint {

// Sums events into call trees, latencies, marks and counters.
class Aggregator final : public EventConsumer {
 public:
  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override;
  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override;
  void mark(ThreadId thread, Cost time, std::string_view name) override;
  void counter(ThreadId thread, Cost time, std::string_view name, double value) override;

  // Moves the sums into the threads that the events named.
  void move_into(std::vector<Thread>& threads);

 private:
  // The part of a Node that every call touches, kept small for the cache's sake.
  struct Path {
    NodeId parent = kNoParent;
    FunctionId function = 0;
    std::uint32_t durations = 0;  // An index into Sums::durations.
    std::uint32_t open_calls = 0;
    std::uint64_t calls = 0;
    Cost total = 0;
  };
  struct Durations {
    FunctionCalls function;
    absl::flat_hash_map<Cost, std::uint64_t> calls_by_bucket;
  };
  struct Sums {
    NodeId current = kNoParent;
    std::vector<Path> paths;
    PathIndex index;
    std::vector<Durations> durations;
    absl::flat_hash_map<FunctionId, std::uint32_t> durations_of;
    std::map<std::string, std::uint64_t, std::less<>> marks;
    std::map<std::string, Counter, std::less<>> counters;
  };

  Sums& sums_of(ThreadId thread);

  std::vector<Sums> threads_;
};

}  // namespace stint
