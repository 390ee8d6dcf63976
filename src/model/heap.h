// What a program did with its heap. Self-contained: it refers to nothing else in the Profile.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/cost.h"
#include "model/heap_events.h"
#include "model/latency.h"

namespace stint {

// One line of a stack: a call in a function, which may have been inlined, or a user's scope.
struct HeapFrame {
  enum class Kind : std::uint8_t {
    function,
    inlined,  // Into the next frame outwards that is no scope.
    scope,
    cut,  // Stands for the outer frames of a stack that could not be walked to its end.
  };

  std::string function;  // Named as Function::name is.
  std::string module;
  std::string file;  // Of the call; empty if unknown.
  std::uint32_t line = 0;
  Kind kind = Kind::function;
  bool operator==(const HeapFrame&) const = default;
};

// Stacks form a tree, outermost frames at the roots. A stack is named by its innermost node.
struct HeapStack {
  StackId parent = kNoStack;  // Always below the node's own index. Siblings differ in frame.
  std::uint32_t frame = 0;    // An index into Heap::frames.
  bool operator==(const HeapStack&) const = default;
};

// Sizes are those requested.
struct HeapAmounts {
  std::uint64_t allocations = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t temporaries = 0;  // Freed before their thread allocated again.
  std::uint64_t peak_bytes = 0;   // Live at the moment of the heap's peak.
  std::uint64_t unfreed_blocks = 0;
  std::uint64_t unfreed_bytes = 0;

  HeapAmounts& operator+=(const HeapAmounts& other);
  bool operator==(const HeapAmounts&) const = default;
};

// The second half of a run is divided into this many periods, to tell steady growth from a step.
inline constexpr unsigned kGrowthPeriods = 8;

// What one distinct stack allocated.
struct HeapSite {
  StackId stack = kNoStack;  // kNoStack if the source has no stacks.
  HeapAmounts amounts;
  std::uint64_t growth_bytes = 0;   // Live bytes gained over the second half of the run.
  std::uint8_t growth_periods = 0;  // Bit N is set if they rose in period N.

  HeapSite& operator+=(const HeapSite& other);  // Keeps its stack, and the steadier growth.
  bool operator==(const HeapSite&) const = default;
};

// Higher for a site that grew more steadily, and 0 for one that did not grow.
unsigned steadiness(const HeapSite& site);

struct SizeCount {
  std::uint64_t size = 0;
  std::uint64_t count = 0;
  bool operator==(const SizeCount&) const = default;
};

// The calls of one allocator entry point.
struct HeapCalls {
  std::uint64_t count = 0;
  std::uint64_t timed = 0;       // If below `count`, `time` is an estimate; if 0, it is unknown.
  Cost time = 0;                 // Nanoseconds for all `count` calls, less the clock's cost.
  std::vector<SizeCount> sizes;  // Of its allocations, by ascending size.
  // Indexed by size_class() of the block. A randomly timed call stands for those left untimed.
  std::vector<Latency> latencies;
  bool operator==(const HeapCalls&) const = default;
};

inline constexpr std::size_t kTopSizes = 5;

struct HeapPoint {
  std::uint64_t calls = 0;  // So far.
  Cost time = 0;            // From the start of the recording; 0 if unknown.
  std::uint64_t live_bytes = 0;
  std::uint64_t highest_bytes = 0;   // The most that was live since the point before.
  std::uint64_t resident_bytes = 0;  // 0 if unknown.
  std::array<std::uint64_t, kTopSizes> size_bytes{};  // Live in blocks of each HeapHistory::sizes.
  bool operator==(const HeapPoint&) const = default;
};

// Live memory over the run, in a bounded number of points.
struct HeapHistory {
  std::vector<std::uint64_t> sizes;  // The commonest first; at most kTopSizes.
  std::vector<HeapPoint> points;
  bool operator==(const HeapHistory&) const = default;
};

// A misuse of the heap. Repeats with the same kind and stacks are counted under the first.
// Without stacks each has an entry of its own, up to a limit.
struct HeapFinding {
  enum class Kind : std::uint8_t {
    invalid_free,
    double_free,
    already_live,
    misaligned,
    overlap,
    shared_cache_line,
  };

  Kind kind = Kind::invalid_free;
  std::uint64_t count = 1;
  std::uint64_t record = 0;  // The event's index in its process, from 0.
  std::uint64_t address = 0;
  std::uint64_t other_address = 0;    // The block that it overlaps, or the shared line.
  std::vector<std::int64_t> threads;  // The caller, then the others that share the line.
  StackId stack = kNoStack;           // Of the offending call.
  StackId allocated_at = kNoStack;    // Of the other block, or of the one that was freed twice.
  StackId freed_at = kNoStack;        // Of the first of two frees.
  bool operator==(const HeapFinding&) const = default;
};

// One program image. Each has a heap of its own.
struct HeapProcess {
  std::int64_t id = 0;
  std::string command;
  std::string allocator;  // Path of the module that defines malloc; empty if unknown.
  HeapAmounts amounts;
  // What the allocator set aside for the requested bytes, in all and at the peak; 0 if unknown.
  std::uint64_t usable_bytes = 0;
  std::uint64_t peak_usable_bytes = 0;
  std::uint64_t peak_resident_bytes = 0;  // Anonymous memory, heap or not; 0 if unknown.
  std::uint64_t threads = 0;              // Those that called the allocator.
  std::uint64_t cross_thread_frees = 0;
  bool operator==(const HeapProcess&) const = default;
};

// Everything is summed over processes and runs, except the peak: `total.peak_bytes`, the sites'
// `peak_bytes` and `history` are those of the one process whose peak was highest.
struct Heap {
  HeapAmounts total;                            // The sum over `sites`.
  std::array<HeapCalls, kHeapFunctions> calls;  // Indexed by HeapFunction.
  std::vector<HeapFrame> frames;
  std::vector<HeapStack> stacks;
  std::vector<HeapSite> sites;  // No two have the same stack.
  HeapHistory history;
  std::vector<HeapFinding> findings;
  std::vector<HeapProcess> processes;
  std::shared_ptr<const HeapEventSource> events;  // Null unless every event was kept.
  bool operator==(const Heap&) const = default;
};

// Class N holds the sizes above half of `16 << N` and up to it; class 0 also holds all below.
unsigned size_class(std::uint64_t size);
std::uint64_t largest_in_class(std::size_t index);

// The frames of a stack, innermost first.
std::vector<const HeapFrame*> frames_of(const Heap& heap, StackId stack);

}  // namespace stint
