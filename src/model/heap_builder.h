#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/heap.h"
#include "model/heap_findings.h"
#include "model/heap_history.h"
#include "model/live_blocks.h"

namespace stint {

// Follows a replay, for what needs addresses. `record` is the event's index in its process.
class HeapObserver {
 public:
  virtual ~HeapObserver() = default;
  virtual void released(std::uint64_t /*address*/, std::uint64_t /*size*/) {}
  virtual void allocated(const HeapEvent& /*event*/, std::uint64_t /*record*/) {}
  // After the above, for every event that is not empty.
  virtual void replayed(const HeapEvent& /*event*/) {}
};

// Replays the allocator calls of one process, whether recorded or imported. Its memory follows the
// live blocks and the distinct stacks and sizes.
class HeapBuilder {
 public:
  struct Options {
    unsigned granule_bits = 4;             // See LiveBlocks.
    bool inherits_blocks = false;          // Whether blocks from before the first event are valid.
    std::uint64_t random_timing_odds = 1;  // One call in this many was timed at random.
    HeapObserver* observer = nullptr;
  };

  explicit HeapBuilder(const Options& options);

  void add(std::span<const HeapEvent> events);
  void note_resident(std::uint64_t bytes);

  // The heap so far, with one process. The caller supplies the frames and stacks that the events
  // referred to, and names the process.
  Heap heap();

 private:
  struct Site {
    StackId stack = kNoStack;
    HeapAmounts amounts;  // Its unfreed blocks are the live ones.
    // A site notes what it held at the peak, and at the last allocation, only when it first changes
    // afterwards. These say for which peak and which allocation it has done so.
    std::uint64_t peak = 0;
    std::uint64_t allocation = 0;
    std::uint64_t bytes_at_allocation = 0;
  };

  struct Caller {
    std::int32_t id = 0;
    std::uint32_t index = 0;
    std::uint64_t last_allocated = 0;
    std::uint64_t last_released_size = 0;
    std::uint64_t resizing = 0;  // The old address of the realloc that it is in.
    bool resize_released = false;
  };

  struct Timed {
    std::uint64_t calls = 0;
    double time = 0;
  };

  struct EntryPoint {
    std::uint64_t calls = 0;
    Timed certain;
    Timed random;
    BySize<std::uint64_t> sizes;
    std::vector<Latency> latencies;
  };

  void call(const HeapEvent& event);
  void begin_resize(const HeapEvent& event);
  void end_resize(const HeapEvent& event, Caller& caller);
  void allocate(const HeapEvent& event, Caller& caller);
  std::uint64_t release(std::uint64_t address, const HeapEvent& event, Caller& caller);
  void take_off(std::uint64_t address, const HeapBlock& block);
  void evict(const HeapEvent& event);
  void release_unknown(std::uint64_t address, const HeapEvent& event);
  void add_duration(const HeapEvent& event, std::uint64_t size);
  Caller& caller_of(const HeapEvent& event);
  std::uint32_t site_of(StackId stack);
  Site& before_changing(std::uint32_t index);
  HeapFinding finding(HeapFinding::Kind kind, std::uint64_t address, const HeapEvent& event) const;
  HeapPoint point() const;
  GrowthLog::Moment last_allocation() const { return {allocations_, last_allocation_time_}; }
  GrowthLog::LiveBytes live_at_last_allocation() const;
  static HeapCalls summarize(const EntryPoint& entry);

  Options options_;
  LiveBlocks blocks_;
  std::vector<Site> sites_;
  std::vector<std::uint32_t> site_by_stack_;  // Shifted by one, to make room for kNoStack.
  std::array<EntryPoint, kHeapFunctions> entry_points_;
  absl::flat_hash_map<std::int32_t, Caller> callers_;
  Caller* last_caller_ = nullptr;
  absl::flat_hash_set<std::uint64_t> inherited_and_freed_;
  FindingLog findings_;
  LiveCurve curve_;
  GrowthLog growth_;
  HeapProcess process_;

  std::uint64_t records_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t allocations_ = 0;
  std::uint64_t peaks_ = 0;  // How often the peak has risen.
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t live_bytes_ = 0;
  std::uint64_t live_slack_ = 0;
  std::uint64_t highest_bytes_ = 0;  // Since the curve's last point.
  std::uint64_t resident_bytes_ = 0;
  Cost time_ = 0;
  Cost first_allocation_time_ = 0;
  Cost last_allocation_time_ = 0;
};

}  // namespace stint
