// The one model in which recordings and imported traces meet.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.h"
#include "model/function.h"
#include "model/heap.h"
#include "model/latency.h"
#include "model/module_file.h"
#include "model/spread.h"
#include "model/warnings.h"

namespace stint {

using NodeId = std::uint32_t;  // An index into Thread::nodes.
inline constexpr NodeId kNoParent = std::numeric_limits<NodeId>::max();

inline constexpr std::uint32_t kMostRuns = 10'000;

enum class Clock : std::uint8_t { unknown, wall, cpu };

// Why a thread was off the processor. `other` is blocking whose cause could not be told.
enum class WaitKind : std::uint8_t { other, lock, io, sleep, preempted };
inline constexpr std::size_t kWaitKinds = 5;

// One call path of one thread. Its total is the sum of `self` over its subtree.
struct Node {
  NodeId parent = kNoParent;  // Always below the node's own index. Siblings differ in function.
  FunctionId function = 0;
  std::uint64_t calls = 0;       // Timed calls only; see FunctionCalls::untimed.
  std::uint64_t open_calls = 0;  // Those of `calls` that had not returned when recording ended.
  Cost self = 0;                 // With waiting, without overhead.
  Cost overhead = 0;             // The profiler's cost, taken off the raw self time.
  Cost estimated = 0;            // The part of `self` that samples apportioned.
  std::uint64_t samples = 0;     // How many samples `estimated` rests on.
  std::array<Cost, kWaitKinds> waiting{};  // Parts of `self`, indexed by WaitKind.
  bool operator==(const Node&) const = default;
};

inline Cost waiting_of(const Node& node) {
  return std::reduce(node.waiting.begin(), node.waiting.end());
}
inline Cost running_of(const Node& node) { return node.self - waiting_of(node); }

// What a thread knows of a function apart from its paths.
struct FunctionCalls {
  FunctionId function = 0;
  // Calls that were counted while the function was demoted. They belong to no path: its exact
  // count is this plus the `calls` of its nodes.
  std::uint64_t untimed = 0;
  Latency latency;  // Of the timed calls that returned.
  bool operator==(const FunctionCalls&) const = default;
};

struct Mark {
  std::string name;
  std::uint64_t count = 0;
  bool operator==(const Mark&) const = default;
};

struct Counter {
  std::string name;
  std::uint64_t count = 0;
  double last = 0;
  Cost last_time = 0;  // Decides whose `last` stands when threads are summed.
  double minimum = 0;
  double maximum = 0;
  double sum = 0;
  bool operator==(const Counter&) const = default;
};

// One program image: a process that calls exec becomes a new entry.
struct Process {
  std::string host;
  std::int64_t id = 0;
  std::string command;
  std::uint32_t run = 0;  // Which of Profile::runs it belongs to.
  std::optional<std::uint32_t> rank;
  bool operator==(const Process&) const = default;
};

struct Thread {
  std::uint32_t process = 0;  // An index into Profile::processes.
  std::int64_t id = 0;
  std::string name;
  std::uint64_t merged = 1;  // How many threads this entry stands for.
  Cost start = 0;            // From the start of the recording.
  Cost end = 0;
  // Running time for each sample. If it is 0, nothing estimates the time of untimed calls.
  Cost sample_period = 0;
  std::vector<Node> nodes;
  std::vector<FunctionCalls> functions;
  std::vector<Mark> marks;
  std::vector<Counter> counters;
  bool operator==(const Thread&) const = default;
};

// The samples that landed on one source line of a function's own code, over all threads.
struct LineSamples {
  FunctionId function = 0;
  std::vector<SourceLine> inlined;  // Innermost first; the last lies in the function itself.
  std::uint64_t samples = 0;
  bool operator==(const LineSamples&) const = default;
};

// How the clock and the hooks behaved on the machine that recorded.
struct Calibration {
  std::string clock_source;  // "tsc", "cntvct" or "monotonic".
  double ticks_per_ns = 1;
  double resolution_ns = 0;
  double clock_read_ns = 0;
  double call_ns = 0;   // What timing adds to one call.
  double scope_ns = 0;  // What timing adds to one scope.
  bool operator==(const Calibration&) const = default;
};

struct Profile {
  Unit unit = Unit::ns;
  std::uint32_t decimals = 0;  // Costs count in 10^-decimals units, for fractional weights.
  Clock clock = Clock::unknown;
  bool has_waiting = false;  // Whether Node::waiting was measured.
  std::string command;
  std::string host;
  std::int64_t date = 0;               // Seconds since 1970; 0 if unknown.
  Cost elapsed = 0;                    // First to last event, summed over runs.
  std::optional<std::int64_t> origin;  // The first event's timestamp, as an imported trace gave it.
  std::uint32_t runs = 1;              // Repeats of one command. Reports show their mean.
  std::optional<Calibration> calibration;
  std::vector<Function> functions;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<LineSamples> lines;
  std::optional<Heap> heap;
  std::optional<Spread> spread;  // Set in a merged profile.
  // Those with functions that could not be named, so that `stint resolve` can do it later.
  std::vector<ModuleFile> modules;
  // For each repeated run, how long the machine took for a fixed piece of work around it.
  std::vector<Cost> probes;
  std::vector<Warning> warnings;
  bool operator==(const Profile&) const = default;
};

}  // namespace stint
