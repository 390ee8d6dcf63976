#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "model/batch_relay.h"
#include "model/batch_size.h"
#include "model/digest_table.h"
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
  static constexpr std::size_t kBatchSteps = batch_size(65536);
  static constexpr std::size_t kEntriesAhead = 16;
  static constexpr ThreadId kNoThread = std::numeric_limits<ThreadId>::max();

  // The duration of a call that ends, or else the complement of an Order and its 32-bit operand.
  // It is one word, since handing memory to another core is the dearest part of a step.
  using Step = std::int64_t;
  enum class Order : std::uint8_t { enter, switch_thread, set_ending };

  struct alignas(32) Path {
    NodeId parent = kNoParent;
    FunctionId function = 0;
    std::uint32_t series = 0;  // An index into latencies_.
    std::uint32_t open_calls = 0;
    std::uint64_t calls = 0;
    Cost total = 0;
  };
  // Going from a path to its child would wait for the cache at every call. A digest of the open
  // calls needs no path, so many can be looked up at once.
  struct Tree {
    NodeId current = kNoParent;
    std::vector<Path> paths;
    std::vector<std::uint64_t> digests = {0};  // Of the open paths, a batch ahead of `current`.
    DigestTable by_digest;
    PathIndex collided;  // Paths whose digest another had first.
    absl::flat_hash_map<FunctionId, std::uint32_t> series;

    bool is_child(NodeId path, FunctionId function) const {
      return paths[path].parent == current && paths[path].function == function;
    }
  };
  struct Entry {
    ThreadId thread;
    NodeId path;  // Very likely the one that is entered; kNoParent if that is new.
    std::uint32_t digest;
  };
  struct Points {
    std::map<std::string, std::uint64_t, std::less<>> marks;
    std::map<std::string, Counter, std::less<>> counters;
  };

  struct Return {
    std::uint32_t series;
    Cost duration;
  };

  static Step step_of(Order order, std::uint32_t operand);
  static Order order_of(Step step) { return static_cast<Order>(~step >> 32); }
  static std::uint32_t operand_of(Step step) { return static_cast<std::uint32_t>(~step); }
  void add_step(ThreadId thread, Step step);
  void sum_steps(const std::vector<Step>& steps);
  void foresee_entries(const std::vector<Step>& steps);
  void descend(Tree& tree, FunctionId function, std::size_t entry);
  NodeId find_or_add(Tree& tree, FunctionId function, std::uint32_t digest);

  std::map<ThreadId, Points> points_;
  ThreadId filling_thread_ = kNoThread;

  // The second thread's.
  alignas(kCacheLine) std::vector<Tree> trees_;
  std::vector<Entry> entries_;
  std::vector<Return> returned_;
  std::vector<LatencyCounter> latencies_;

  BatchRelay<std::vector<Step>> steps_{std::bind_front(&Aggregator::sum_steps, this)};
};

}  // namespace stint
