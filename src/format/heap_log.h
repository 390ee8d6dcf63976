// The allocator's calls, on their way from the runtime to the collector.
//
// Each thread appends records to a lane: a chain of pages in the image's file. The collector merges
// the lanes by time and marks pages as read, and the thread then uses them again.
#pragma once

#include <array>
#include <cstdint>

#include "format/raw.h"

namespace stint::raw {

using FileOffset = std::uint64_t;  // 0 for none.

// Most calls are timed one in this many times, at random.
inline constexpr std::uint64_t kHeapTimingOdds = 64;

// Image::heap_log leads here.
struct HeapLog {
  FileOffset newest_lane;
  Ref allocator;     // The path of the module that defines malloc.
  Ticks clock_cost;  // What a timed call measures beyond the call itself.
  std::uint64_t calls_before_start;
  std::uint64_t calls_in_signal_handlers;  // Dropped, as they interrupted the recorder.
  Flag is_glibc;
  Flag malloc_is_hidden;  // The executable defines it, so its calls are not seen.
  Flag new_is_hidden;     // Likewise, or a library does that is not the allocator.
  Flag stopped;           // The log could not grow.
  alignas(64) std::uint64_t collector_rounds;  // Rises while a collector is reading.
};

struct HeapLane {
  FileOffset older_lane;
  FileOffset first_page;
};

struct HeapPage {
  static constexpr std::size_t kWords = 4080;

  std::uint64_t used_words;
  FileOffset next;  // Set once the page is full.
  std::uint64_t is_read;
  alignas(64) std::array<std::uint64_t, kWords> words;
};

// The first values are those of HeapFunction in the model.
enum class HeapCode : std::uint8_t {
  malloc,
  free,
  realloc,
  calloc,
  memalign,
  posix_memalign,
  valloc,
  pvalloc,
  aligned_alloc,
  reallocarray,
  operator_new,
  operator_new_array,
  operator_delete,
  operator_delete_array,
  strdup,
  strndup,
  // A release is logged before it is made, so its duration follows in a record of its own.
  release_timed = 28,
  resize_begun = 29,
  thread = 30,  // `size` is the id of the thread whose records follow.
  stack = 31,   // Gives the number `stack` to the `size` HeapLogFrames that follow.
};

// The first word of a record. Calls go on with an address, and then a word for each flag in turn.
struct HeapRecord {
  // A record without a time has that of the one before it in its lane.
  static constexpr std::uint64_t kHasTime = 1 << 5;
  static constexpr std::uint64_t kHasArgument = 1 << 6;
  static constexpr std::uint64_t kHasDuration = 1 << 7;
  static constexpr std::uint64_t kIsLarge = 1 << 8;  // Two words: the size and the usable size.
  static constexpr std::uint64_t kTimedAtRandom = 1 << 9;
  static constexpr std::uint64_t kLargestSize = (1 << 23) - 1;
  static constexpr std::uint64_t kLargestSlack = (1 << 9) - 1;
  static constexpr std::uint32_t kLargestStack = (1 << 22) - 1;
  static constexpr std::size_t kMostCallWords = 7;

  std::uint64_t bits;

  // `slack` is one more than the usable bytes beyond `size`, or 0 if they are unknown. Stack 0 is
  // no stack.
  static constexpr HeapRecord of(HeapCode code, std::uint64_t stack, std::uint64_t size = 0,
                                 std::uint64_t slack = 0) {
    return {static_cast<std::uint64_t>(code) | stack << 10 | slack << 32 | size << 41};
  }
  HeapCode code() const { return static_cast<HeapCode>(bits & 31); }
  std::uint32_t stack() const { return bits >> 10 & kLargestStack; }
  std::uint64_t slack() const { return bits >> 32 & kLargestSlack; }
  std::uint64_t size() const { return bits >> 41; }
  bool has(std::uint64_t flag) const { return (bits & flag) != 0; }
};

// Innermost first.
struct HeapLogFrame {
  static constexpr std::uint64_t kScope = ~std::uint64_t{0};  // The next frame is where it began.
  static constexpr std::uint64_t kCut = kScope - 1;

  Ref owner;              // A Module, or a scope's name.
  std::uint64_t address;  // A link-time address within the call, or one of the above.
  bool operator==(const HeapLogFrame&) const = default;
};

}  // namespace stint::raw
