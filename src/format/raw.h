// A raw recording: the folder that a running program writes and the tool finishes.
//
//   session       a Session, then the command line
//   PID-TICK.raw  one for each program image: an Image, then Blocks back to back
//
// The runtime works directly in a shared mapping of its file, so the file is current at every
// instant. Times are in clock ticks. Fields are only ever added at the end of a record, in space
// that was zero; anything else needs a new kVersion and a migration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "format/control.h"
#include "format/thread_block.h"

namespace stint::raw {

using Ticks = std::uint64_t;
using Ref = std::uint64_t;  // A record's address in the recorded process; 0 for none.
using Flag = std::uint8_t;  // 0 or 1, unless the file is damaged.
using Magic = std::array<char, 8>;

inline constexpr std::uint32_t kVersion = 1;
inline constexpr Magic kSessionMagic = {'\x89', 'S', 'T', 'N', 'T', 'S', 'E', 'S'};
inline constexpr Magic kImageMagic = {'\x89', 'S', 'T', 'N', 'T', 'I', 'M', 'G'};
inline constexpr const char* kSessionFile = "session";
inline constexpr const char* kImageSuffix = ".raw";
inline constexpr char kWordSeparator = '\x1f';     // Between the words of a command line.
inline constexpr std::size_t kHeaderBytes = 1024;  // The room for a Session or an Image.

enum class ClockSource : std::uint8_t { cycle_counter, monotonic };
enum class Sampling : std::uint8_t { automatic, on, off };

enum class TimelineMode : std::uint8_t { off, whole, flight };
enum class Outcome : std::uint8_t { running, not_started, ended, collected };

struct Session {
  Magic magic;
  std::uint32_t version;
  std::uint32_t command_bytes;
  Ticks start;
  std::uint64_t ticks_per_second;
  std::int64_t date;
  std::uint64_t clock_read_ps;
  std::uint64_t clock_resolution_ps;
  ClockSource clock_source;
  Flag clock_fell_back;  // The cycle counter was wanted, but could not be trusted.
  Flag cpu_clock;
  Flag time_all;
  Sampling sampling;
  std::array<char, 67> host;
  std::int32_t pid;        // Of the launched process.
  std::int32_t collector;  // The process that will finish the recording.
  Ticks end;               // When the collector saw the launched process end; 0 until then.
  std::int32_t killing_signal;
  Flag has_launcher;  // Without one, the program waits for the collector as it exits.
  Outcome outcome;    // Only a launcher can set `ended`.
  Flag heap;
  Flag heap_without_stacks;
  Flag heap_events;  // Each is kept, not only their sums.
  TimelineMode timeline;
  std::uint64_t ring_pages;  // How many full pages each image's ring may keep.
  std::uint64_t most_pages;  // With those that its threads hold.
  Ticks kept_ticks;          // A flight recorder may overwrite older pages; 0 if only size counts.
  Ticks slow_call;           // The limit for watched sites; 0 if none are.
  Control control;
};

// What the runtime had to drop or guess.
enum class Problem : std::uint8_t {
  out_of_space,
  unrecorded_thread,
  unrecorded_process,
  unpatchable_module,
  clock_went_back,
  end_without_begin,
  dropped_in_signal_handler,
  shared_thread_state,
  cut_stack,
  merged_paths,
  no_sampling_timer,
  sandboxed,
  lost_events,
  unanswered_request,
  separate_namespace,
};

enum class HookKind : std::uint8_t { sled, compiler_call, scope };
inline constexpr std::size_t kHookKinds = 3;

// Sums over empty calls: the ticks that fell to the callee and to its caller.
struct HookCost {
  std::uint64_t calls;
  Ticks inner;
  Ticks outer;
};

struct Image {
  Magic magic;
  std::uint32_t version;
  std::int32_t pid;
  std::uint64_t used_bytes;
  Ticks start;
  Ticks end;  // 0 unless it exited.
  Ref command;
  std::int32_t parent_pid;
  Flag sampled;
  Flag has_function_hooks;
  Flag forked;             // It began as a copy of its parent.
  std::uint32_t rank;      // One more than a cluster's launcher gave it; 0 if none did.
  std::uint64_t counters;  // How many of each thread's counters are in use.
  std::array<HookCost, kHookKinds> hook_costs;
  std::array<std::uint64_t, 32> problems;  // Counts, indexed by Problem.
  std::uint64_t heap_log;                  // The file offset of its HeapLog, or 0.
  std::uint64_t dlclose_calls;             // After each, an address may belong to another module.
  Ticks exec_time;                         // When it replaced itself with another program, or 0.
  std::uint64_t spawns;                    // Programs that it started in processes with no image.
  std::int32_t last_spawned;
};
static_assert(sizeof(Session) <= kHeaderBytes && sizeof(Image) <= kHeaderBytes);

enum class BlockKind : std::uint32_t {
  text = 1,  // One string, ended by a zero byte.
  modules,
  demotions,
  thread,  // One Thread; its counters lie STINT_GS_COUNTERS bytes after its start.
  sites,
  nodes,
  samples,
  histograms,
  gauges,
  events,     // The EventRing of events.h.
  padding,    // Nothing: the next block starts on a new page.
  heap = 32,  // One record of heap_log.h.
};

// An array of records. One whose first eight bytes are zero is not yet in use.
struct alignas(64) Block {
  BlockKind kind;
  std::uint32_t record_bytes;  // With the runtime's private fields, which follow those below.
  std::uint64_t bytes;         // After this header; a multiple of its size.
  Ref first_record;
  Ref owner;  // The Thread, for kinds that each thread has.
};

// One load of an executable or shared library.
struct Module {
  Ref path;
  std::uint64_t file_size;
  std::int64_t modified_ns;
  std::array<char, 63> build_id;
  std::uint8_t build_id_bytes;
  Flag is_runtime;    // stint's own code.
  Flag is_unpatched;  // It has sleds, but its code could not be written.
};

// The function whose entry increments a counter.
struct Demotion {
  Ref module;
  std::uint64_t address;
  std::uint64_t counter;
};

struct Thread {
  std::array<std::uint64_t, 3> hooks;
  // The stack address of the innermost timed frame: frames whose CFA lies above it are on the
  // path to `current`. 0 if that frame is on a foreign stack.
  std::uint64_t fence;
  Ref current;  // The Node that time is running in.
  Ticks last;   // Time up to here has been given to nodes.
  Ticks start;
  Ticks end;             // 0 while it lives.
  std::uint64_t merged;  // How many threads have used this record in turn.
  std::int32_t id;
  std::array<char, 16> name;
  // Waiting that is known to lie after `last`, for a thread that reached no further hook.
  Ticks blocked_after_last;
  // Set from outside to functions that were seen blocking, and may be demoted. 0 ends the list.
  std::array<std::uint64_t, 16> promotion_requests;
  std::uint32_t lane;  // Tells its events from all others in the session; 0 without a timeline.
  // While it calibrates, the number of the Node that `current` will return to.
  std::uint32_t calibrating_in;
};

enum class SiteKind : std::uint64_t {
  root = 1,
  function,  // Entered through a hook.
  scope,
  unwound,  // A function found on the stack, between timed frames or below them.
  mark,
  counter,
  calibration,  // Nothing at or beneath it belongs to the program.
  ignored,
};

// Whether the collector looks for slow calls of a site. It alone sets this.
enum class Watch : std::uint8_t { undecided, watched, unwatched };

// Something that a thread has met, and the thread's figures for it apart from paths.
struct Site {
  SiteKind kind;
  Ref module;             // 0 for code outside any module.
  std::uint64_t address;  // A link-time address within the function.
  Ref name;               // For scopes, marks and counters.
  std::uint64_t untimed;  // Calls that a hook only counted; for a mark, its count.
  std::uint64_t open;     // Timed calls that have not returned.
  Ticks minimum;
  Ticks maximum;
  HookKind hook;
  // One more than the duration of the latest call, which is not yet in the extremes or a Histogram.
  Ticks latest_call;
  Watch watch;
  Ticks slow_call;  // The duration of its latest call above Session::slow_call.
};

// A call path. A parent precedes its children.
struct Node {
  Ref site;
  Ref parent;
  std::uint64_t calls;
  Ticks self;  // With the waiting below and the usual cost of the hooks. 0 for unwound sites.
  Ticks blocked;
  Ticks preempted;
  Ticks overhead;        // The runtime's occasional slow work, timed and kept out of `self`.
  Flag folded;           // It stands for all paths with its set of functions and its direct caller.
  std::uint32_t number;  // From 1, in the order in which its thread made them.
};

// Samples that landed on one instruction, under `node`. They divide the running time of the
// nearest timed node at or above it.
struct Sample {
  Ref node;
  Ref module;
  std::uint64_t address;
  std::uint64_t count;
  Ticks weight;  // The CPU time that they stand for.
};

// Durations of a site's calls. Each power of two has 16 buckets.
inline constexpr unsigned kBucketsPerHistogram = 64;
inline constexpr unsigned kHistogramsPerSite = 16;
struct Histogram {
  Ref site;
  std::uint64_t first_bucket;
  std::array<std::uint64_t, kBucketsPerHistogram> calls;
};

constexpr unsigned bucket_of(Ticks duration) {
  const unsigned shift = 59 - __builtin_clzll(duration | 16);
  return shift * 16 + static_cast<unsigned>(duration >> shift);
}

constexpr Ticks middle_of_bucket(unsigned bucket) {
  if (bucket < 32) return bucket;
  return Ticks{2 * (16 + bucket % 16) + 1} << (bucket / 16 - 2);
}

// The values of a user's counter.
struct Gauge {
  Ref site;
  std::uint64_t count;
  Ticks last_time;
  double last;
  double minimum;
  double maximum;
  double sum;
};

}  // namespace stint::raw
