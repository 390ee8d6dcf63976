#include "runtime/heap/recorder.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/fork.h"
#include "runtime/linking.h"
#include "runtime/lock.h"
#include "runtime/process.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

constexpr std::uint64_t kNoEpoch = ~std::uint64_t{0};

std::atomic<std::uint64_t> epoch_before_start;
std::atomic<std::uint64_t> last_epoch;
std::atomic<std::uint64_t> unloads;
std::uint64_t calls_before_start;
bool has_started;

raw::Ticks measure_clock_cost() {
  constexpr unsigned kBatches = 4;
  constexpr unsigned kReadings = 32;
  raw::Ticks least = ~raw::Ticks{0};
  for (unsigned batch = 0; batch < kBatches; ++batch) {
    const raw::Ticks start = ordered_now();
    raw::Ticks end = start;
    for (unsigned reading = 0; reading < kReadings; ++reading) end = ordered_now();
    least = std::min(least, (end - start) / kReadings);
  }
  return least;
}

// For each program image, and so again in a forked child.
void start_log() {
  const Lock lock;
  if (*heap_epoch != 0) return;
  has_several_lanes = false;
  if (open_heap_log()) {
    heap_log->allocator = append_text(allocator.path);
    heap_log->clock_cost = measure_clock_cost();
    heap_log->calls_before_start = std::exchange(calls_before_start, 0);
    heap_log->is_glibc = allocator.is_glibc;
    heap_log->malloc_is_hidden = allocator.malloc_is_hidden;
    heap_log->new_is_hidden = !allocator.new_is_malloc;
  }
  *heap_epoch = ++last_epoch;
}

void note_unloaded_code() {
  ++unloads;
  if (*heap_epoch != 0) *heap_epoch = ++last_epoch;
}

// These two enclose the start of the rest of the runtime, which also looks up symbols.
[[gnu::constructor(101)]] void prepare_heap_recording() {
  find_allocator();
  is_looking_up = true;
}

[[gnu::constructor]] void start_heap_recording() {
  is_looking_up = false;
  void* page = is_recording() && session.heap ? map_pages(kPageBytes) : nullptr;
  has_started = true;
  if (page == nullptr) return;
  system_call(SYS_madvise, page, kPageBytes, MADV_WIPEONFORK);
  heap_epoch = static_cast<std::atomic<std::uint64_t>*>(page);
  on_module_unloaded = note_unloaded_code;
  on_fork_in_child = [] { *heap_epoch = 0; };  // An emulator may ignore MADV_WIPEONFORK.
  if (allocator.is_glibc && !allocator.malloc_is_hidden) {
    redirect_libc_symbols({"malloc", "free", "calloc", "realloc", "memalign", "posix_memalign",
                           "aligned_alloc", "valloc", "pvalloc"});
  }
  start_log();
}

// A jump out of a signal handler can leave an entry point without returning from it.
bool is_inside_entry_point(Address sp) {
  const Address slot = heap_caller.entry_slot;
  if (slot == 0) return false;
  const StackRange own = current_thread().stack;
  if (!own.contains(slot)) return !own.contains(sp);
  return (sp < slot || !own.contains(sp)) && word_at(slot) == heap_caller.entry_pc;
}

bool announce_thread(HeapThread& state, std::int32_t id) {
  std::uint64_t* word = state.lane.reserve(1);
  if (word == nullptr) return false;
  *word = raw::HeapRecord::of(raw::HeapCode::thread, 0, id).bits;
  state.lane.commit(word + 1);
  state.id = id;
  state.random = static_cast<std::uint32_t>(mix(now()) >> 32);
  return true;
}

HeapThread* prepare_state(Thread& thread) {
  if (&thread == &unrecorded_thread) return nullptr;
  const Lock lock;
  if (thread.heap == nullptr) thread.heap = static_cast<HeapThread*>(map_pages(sizeof(HeapThread)));
  HeapThread* state = thread.heap;
  if (state == nullptr) return nullptr;
  const bool is_new = !state->lane.is_open();
  if (is_new) {
    if (heap_log->newest_lane != 0) has_several_lanes = true;
    state->thread = &thread;
    if (!state->lane.open()) return nullptr;
  }
  const std::uint64_t unloads_now = unloads;
  if (std::exchange(state->unloads, unloads_now) != unloads_now || is_new) {
    if (!state->stacks.forget()) return nullptr;
  }
  return state;
}

}  // namespace

constinit thread_local HeapCaller heap_caller{.entry_slot = 0,
                                              .entry_pc = 0,
                                              .is_in_allocator = false,
                                              .epoch = kNoEpoch,
                                              .state = nullptr,
                                              .failures_of_new = 0};
std::atomic<std::uint64_t>* heap_epoch = &epoch_before_start;
std::atomic<bool> has_several_lanes;

HeapThread* enter_heap_slowly(Address sp) {
  find_allocator();
  if (is_looking_up) return nullptr;
  if (heap_epoch == &epoch_before_start) {
    if (!has_started) ++calls_before_start;
    return nullptr;
  }
  // A child of a raw clone still has its parent's file.
  if (*heap_epoch == 0 && (!is_recording() || image->pid != system_call(SYS_getpid)))
    return nullptr;
  if (*heap_epoch == 0) start_log();
  const std::uint64_t epoch = *heap_epoch;
  if (heap_log == nullptr || heap_log->stopped != 0 || allocator.malloc_is_hidden) return nullptr;
  if (is_inside_entry_point(sp)) {
    if (!heap_caller.is_in_allocator) {
      __atomic_fetch_add(&heap_log->calls_in_signal_handlers, 1, __ATOMIC_RELAXED);
    }
    return nullptr;
  }

  Thread& thread = current_thread();
  HeapThread* state = prepare_state(thread);
  if (state == nullptr || (state->id != thread.id && !announce_thread(*state, thread.id))) {
    stop_heap_log();
    return nullptr;
  }
  heap_caller.state = state;
  heap_caller.epoch = epoch;
  return state;
}

std::uint64_t plan_timing(HeapThread& state, raw::HeapCode code, std::size_t bytes) {
  // The first calls are all timed, so that a rare function's time is no guess.
  constexpr std::uint8_t kCertainTimings = 255;
  const auto index = static_cast<std::size_t>(code);
  if (bytes >= kAlwaysTimedBytes || session.time_all != 0) return raw::HeapRecord::kHasDuration;
  const bool is_certain = state.certain_timings[index] < kCertainTimings;
  if (is_certain) ++state.certain_timings[index];
  if (state.certain_timings[index] == kCertainTimings) {
    state.random = state.random * 1664525 + 1013904223;
    state.untimed_calls_left[index] = (2 * raw::kHeapTimingOdds - 1) * state.random >> 32;
  }
  return raw::HeapRecord::kHasDuration | (is_certain ? 0 : raw::HeapRecord::kTimedAtRandom);
}

void book_recording(Thread& thread, std::uint64_t timing, const RecordingCost& cost) {
  // Longer means an interrupt, or slow work that has booked itself.
  constexpr std::uint64_t kLongestNs = 500;
  // The other calls' cost must not make a short call look much shorter than it was.
  constexpr raw::Ticks kLeastGapOverCost = 4;
  if (thread.busy != 0) return;
  const Busy busy(thread, address_of(&timing));
  const raw::Ticks gap = std::max(cost.until, thread.last) - thread.last;
  const raw::Ticks clock = heap_log->clock_cost;
  const raw::Ticks longest = ticks_from_ns(kLongestNs);
  // One reading lies inside the allocator's time, and another outside all that was measured.
  raw::Ticks spent = std::min(cost.own, longest) + 2 * clock;
  if ((timing & raw::HeapRecord::kTimedAtRandom) != 0) {
    const raw::Ticks each = cost.logging - std::min(cost.logging, cost.readings * clock);
    const raw::Ticks others = std::min(each, longest) * (raw::kHeapTimingOdds - 1);
    if (others * kLeastGapOverCost <= gap) spent += others;
  }
  skip_overhead(thread, std::min(spent, gap));
}

// All threads stop together: with one thread's frees missing, the others would seem to leak.
void stop_heap_log() {
  heap_log->stopped = true;
  *heap_epoch = ++last_epoch;
}

}  // namespace stint::runtime
