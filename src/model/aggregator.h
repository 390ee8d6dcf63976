#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "model/events.h"
#include "model/latency_counter.h"
#include "model/path_index.h"
#include "model/profile.h"

namespace stint {

void add_value(Counter& counter, Cost time, double value);

// Sums events into call trees, latencies, marks and counters. Walking a large tree takes as long as
// parsing, so calls are summed in batches on a second thread.
class Aggregator final : public EventConsumer {
 public:
  void enter(ThreadId thread, Cost time, FunctionId function, const Detail& detail) override;
  void leave(ThreadId thread, Cost time, FunctionId function, Cost start, Ending ending) override;
  void mark(ThreadId thread, Cost time, std::string_view name) override;
  void counter(ThreadId thread, Cost time, std::string_view name, double value) override;

  // Moves the sums into the threads that the events named.
  void move_into(std::vector<Thread>& threads) &&;

 private:
  static constexpr std::size_t kBatchSteps = 32768;
  static constexpr std::size_t kCacheLine = 64;

  struct Step {
    static constexpr Cost kEnter = -1;

    ThreadId thread;
    std::uint32_t subject;  // The function that is entered, or the Ending of a call.
    Cost duration;
  };

  // All that a call touches of its path, in one cache line.
  struct alignas(kCacheLine) Path {
    static constexpr std::size_t kNearChildren = 4;

    NodeId parent = kNoParent;
    FunctionId function = 0;
    std::uint32_t series = 0;  // In the LatencyCounter.
    std::uint32_t open_calls = 0;
    std::uint64_t calls = 0;
    Cost total = 0;
    // Its first children, which are found without the index.
    std::array<FunctionId, kNearChildren> near_functions = {kNoParent, kNoParent, kNoParent,
                                                            kNoParent};
    std::array<NodeId, kNearChildren> near_children{};
  };
  struct Tree {
    NodeId current = kNoParent;
    std::vector<Path> paths;
    PathIndex index;
    absl::flat_hash_map<FunctionId, std::uint32_t> series;
  };
  struct Points {
    std::map<std::string, std::uint64_t, std::less<>> marks;
    std::map<std::string, Counter, std::less<>> counters;
  };

  void add_step(ThreadId thread, std::uint32_t subject, Cost duration);
  void hand_over();
  void sum_steps(const std::vector<Step>& steps);
  void descend(Tree& tree, FunctionId function);

  std::map<ThreadId, Points> points_;
  std::vector<Step> filling_;

  // The second thread's, while `summed_` is pending.
  alignas(kCacheLine) std::vector<Step> summing_;
  std::vector<Tree> trees_;
  std::vector<LatencyCounter::Call> returned_;
  LatencyCounter latencies_;
  std::future<void> summed_;  // Comes last, so that it is waited for before the rest is destroyed.
};

}  // namespace stint
