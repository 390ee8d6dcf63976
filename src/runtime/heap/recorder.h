// Records one call of the allocator. All of the usual path is inlined into each entry point.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/heap/allocator.h"
#include "runtime/heap/lane.h"
#include "runtime/heap/stacks.h"
#include "runtime/session.h"

namespace stint::runtime {

// A thread's state. Like its Thread, it passes to a later thread once this one has gone.
struct HeapThread {
  Lane lane;
  Thread* thread;
  std::uint64_t collector_round;  // In which it last logged the time.
  std::uint32_t random;
  // Both by HeapCode.
  std::array<std::uint8_t, 32> untimed_calls_left;
  std::array<std::uint8_t, 32> certain_timings;
  std::int32_t id;
  std::uint64_t unloads;
  Stacks stacks;
};

struct HeapCaller {
  // While the thread is in an entry point: where its return address lies, and what that is.
  Address entry_slot;
  Address entry_pc;
  bool is_in_allocator;
  std::uint64_t epoch;  // `state` may be used while this equals *heap_epoch.
  HeapThread* state;
  std::uint64_t failures_of_new;
};
extern constinit thread_local HeapCaller heap_caller;

// Changes when threads must look at their state again: the log has stopped, or a library has gone.
// The kernel zeroes it in a forked child, however that was made.
extern std::atomic<std::uint64_t>* heap_epoch;
extern std::atomic<bool> has_several_lanes;

// Null if the call is not to be recorded.
HeapThread* enter_heap_slowly(Address sp);
void stop_heap_log();

// Large blocks would be poorly estimated, and cost little to time.
inline constexpr std::size_t kAlwaysTimedBytes = std::size_t{64} * 1024;
// For a call that is timed: chooses the next one, and returns the flags for this one's record.
std::uint64_t plan_timing(HeapThread& state, raw::HeapCode code, std::size_t bytes);

// What the recorder spent on a timed call, outside the allocator.
struct RecordingCost {
  raw::Ticks until;  // The last reading of the clock.
  raw::Ticks own;    // Between the first reading and that.
  raw::Ticks
      logging;  // The part that an untimed call has too, with so many readings that it lacks.
  unsigned readings;
};
// Takes that out of the program's times. A call that was timed at random stands for the others.
void book_recording(Thread& thread, std::uint64_t timing, const RecordingCost& cost);

struct HeapRequest {
  std::size_t size;  // With `argument`, as in the model's HeapEvent.
  std::uint64_t argument = 0;
  std::size_t bytes = size;
};

// The monotonic clock keeps the order by itself.
[[gnu::always_inline]] inline raw::Ticks ordered_now() {
  if (session.clock_source != raw::ClockSource::cycle_counter) [[unlikely]] {
    return now();
  }
  return raw::read_cycle_counter_in_order();
}

// A release is logged before the allocator sees it, and an allocation after the allocator made it.
// So whenever an address passes between threads, the log has its events in the right order.
class HeapCall {
 public:
  [[gnu::always_inline]] HeapCall(raw::HeapCode code, unwind::Registers caller)
      : code_(code), caller_(caller), state_(heap_caller.state) {
    if (heap_caller.entry_slot != 0 ||
        heap_caller.epoch != heap_epoch->load(std::memory_order_relaxed)) [[unlikely]] {
      state_ = enter_heap_slowly(caller.sp);
      if (state_ == nullptr) return;
    }
    heap_caller.entry_pc = word_at(return_address_slot());
    heap_caller.entry_slot = return_address_slot();
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  HeapCall(const HeapCall&) = delete;
  HeapCall& operator=(const HeapCall&) = delete;
  [[gnu::always_inline]] ~HeapCall() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (state_ != nullptr) heap_caller.entry_slot = 0;
  }

  bool is_recorded() const { return state_ != nullptr; }

  // All that follows is only for a call that is recorded.
  template <typename Allocate>
  [[gnu::always_inline]] void* allocate(HeapRequest request, bool logs_failure, Allocate make) {
    // Spelt out twice, so that the usual copy holds nothing about timing.
    if (skips_timing(request.bytes)) [[likely]] {
      void* block = run(make);
      if (block != nullptr || logs_failure) log_allocation(block, request);
      return block;
    }
    void* block = run_timed(request.bytes, make);
    if (block != nullptr || logs_failure) log_allocation(block, request);
    const raw::Ticks until = ordered_now();
    book_recording(*state_->thread, timing_,
                   {until, until - end_, until - end_, has_several_lanes ? 1U : 2U});
    return block;
  }

  [[gnu::always_inline]] void log_allocation(void* block, HeapRequest request) {
    const auto [size, argument, bytes] = request;
    const std::size_t usable = block != nullptr ? usable_size(block, bytes) : 0;
    const std::uint32_t stack = stack_number(true);
    const std::size_t slack = usable != 0 ? usable + 1 - bytes : 0;
    const bool is_large =
        size > raw::HeapRecord::kLargestSize || slack > raw::HeapRecord::kLargestSlack;
    log(is_large ? raw::HeapRecord::of(code_, stack).bits | raw::HeapRecord::kIsLarge
                 : raw::HeapRecord::of(code_, stack, size, slack).bits,
        address_of(block), argument, size, usable);
  }

  [[gnu::always_inline]] void log_resize_begun(void* block) {
    log(raw::HeapRecord::of(raw::HeapCode::resize_begun, stack_number(false)).bits,
        address_of(block));
  }

  [[gnu::always_inline]] void release(void* block) {
    const bool is_timed = !skips_timing(0);
    const raw::Ticks start = is_timed ? ordered_now() : 0;
    log(raw::HeapRecord::of(code_, stack_number(false)).bits, address_of(block));
    const auto free_block = [block] {
      allocator.free(block);
      return nullptr;
    };
    if (!is_timed) [[likely]] {
      run(free_block);
    } else {
      const raw::Ticks logging = ordered_now() - start;
      run_timed(0, free_block);
      log(raw::HeapRecord::of(raw::HeapCode::release_timed, 0).bits, 0);
      const raw::Ticks until = ordered_now();
      book_recording(*state_->thread, timing_, {until, until - start - duration_, logging, 1});
    }
  }

 private:
  [[gnu::always_inline]] bool skips_timing(std::size_t bytes) {
    std::uint8_t& left = state_->untimed_calls_left[static_cast<std::size_t>(code_)];
    if (left == 0 || bytes >= kAlwaysTimedBytes) return false;
    --left;
    return true;
  }

  template <typename Call>
  [[gnu::always_inline]] static void* run(Call call) {
    heap_caller.is_in_allocator = true;
    void* result = call();
    heap_caller.is_in_allocator = false;
    return result;
  }

  template <typename Call>
  [[gnu::always_inline]] void* run_timed(std::size_t bytes, Call call) {
    timing_ = plan_timing(*state_, code_, bytes);
    const raw::Ticks start = ordered_now();
    void* result = run(call);
    end_ = ordered_now();
    duration_ = end_ - start;
    return result;
  }

  [[gnu::always_inline]] static std::size_t usable_size(void* block, std::size_t bytes) {
    if (allocator.is_glibc) return usable_size_in_glibc(block);
    if (allocator.usable_size == nullptr) return 0;
    // tcmalloc's may allocate, and answers 0 until its constructor has run.
    heap_caller.is_in_allocator = true;
    const std::size_t usable = allocator.usable_size(block);
    heap_caller.is_in_allocator = false;
    return usable > bytes ? usable : bytes;
  }

  // A release names only its caller, unless every event is being kept.
  [[gnu::always_inline]] std::uint32_t stack_number(bool allocates) {
    if (session.heap_without_stacks) return 0;
    return allocates || session.heap_events
               ? state_->stacks.whole(caller_, *state_->thread, state_->lane)
               : state_->stacks.innermost(caller_.pc, state_->lane);
  }

  [[gnu::always_inline]] void log(std::uint64_t record, Address address, std::uint64_t argument = 0,
                                  std::size_t size = 0, std::size_t usable = 0) {
    std::uint64_t* const first = state_->lane.reserve(raw::HeapRecord::kMostCallWords);
    if (first == nullptr) [[unlikely]] {
      stop_heap_log();
      return;
    }
    std::uint64_t* next = first + 1;
    *next++ = address;
    // A single lane is in order as it is, and needs the time only now and then.
    const std::uint64_t round = __atomic_load_n(&heap_log->collector_rounds, __ATOMIC_RELAXED);
    if (has_several_lanes.load(std::memory_order_relaxed) || round != state_->collector_round ||
        timing_ != 0) {
      state_->collector_round = round;
      record |= raw::HeapRecord::kHasTime | timing_;
      *next++ = ordered_now();
    }
    if (argument != 0) {
      record |= raw::HeapRecord::kHasArgument;
      *next++ = argument;
    }
    if (timing_ != 0) *next++ = duration_;
    if ((record & raw::HeapRecord::kIsLarge) != 0) {
      *next++ = size;
      *next++ = usable;
    }
    *first = record;
    state_->lane.commit(next);
  }

  raw::HeapCode code_;
  unwind::Registers caller_;
  HeapThread* state_;
  std::uint64_t timing_ = 0;  // The record's flags for it.
  raw::Ticks duration_ = 0;
  raw::Ticks end_ = 0;
};

[[gnu::always_inline]] inline void record_release(raw::HeapCode code, void* block) {
  if (is_from_pool(block)) [[unlikely]] {
    return;
  }
  HeapCall call(code, caller_registers());
  if (call.is_recorded()) [[likely]] {
    call.release(block);
  } else if (allocator.free != nullptr) {
    allocator.free(block);
  }
}

}  // namespace stint::runtime
