// A timeline, as threads write it: words in pages, which all threads of an image take from one
// ring. A .stint file stores the same words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "format/raw.h"

namespace stint::raw {

// An Op in the high half, and its operand in the low.
using EventWord = std::uint32_t;
inline constexpr std::uint32_t kLargestHalf = 0xffff;

enum class Op : std::uint16_t {
  // The operand is a number of ticks.
  leave,           // They pass, and the innermost call ends.
  pass,            // They pass.
  short_overhead,  // The runtime used them for itself, in the innermost call.

  // The operand is the number of words that follow, so that a reader can skip an unknown Op.
  long_pass = 4,  // 64-bit ticks.
  long_overhead,  // 64-bit ticks.
  far_enter,      // The number of a node that is too high for `enter`.
  resume,         // A node. A call that began on another path, stack or process goes on there.
  suspend,        // Nothing. The innermost call is put aside without ending.
  restate,        // A node and its depth: a frame that was already open when the page began.
  number,         // 64 bits that the next frame carries.
  text,           // Likewise, bytes padded with zeros.
  mark,           // The Ref of its Site.
  counter,        // The Ref of its Site, and a double.
  sample,         // The 64-bit CPU time that it stands for, and its node.
  blocked,        // 64-bit ticks, which pass off the processor.
  preempted,      // Likewise.

  // This plus a node's number: the operand's ticks pass, and a call begins.
  enter = 32,
};

constexpr EventWord event_word(std::uint32_t op, std::uint32_t operand) {
  return op << 16 | operand;
}

inline constexpr std::size_t kLongestDetail = 64;

// A stretch of one thread's events. No event spans two pages.
struct EventPage {
  static constexpr std::uint32_t kWords = 4080;

  std::uint64_t id;       // Rises within the ring. It is 0 while the page is being reused.
  std::uint64_t follows;  // The id of the thread's previous page, unless events lie between them.
  Ticks start;
  Ticks end;             // 0 until the thread has moved on.
  Ticks restated_at;     // The start of the thread's latest page that opens with its whole stack.
  std::uint64_t closed;  // EventRing::closed just after that; 0 while a thread holds the page.
  std::uint32_t lane;    // See Thread::lane.
  std::uint32_t used;    // Words.
  Flag restates;         // It opens with the whole stack, so a reader can start here.
  Flag is_drained;       // The collector has taken its events.
  alignas(64) std::array<EventWord, kWords> words;
};
static_assert(sizeof(EventPage) == 16384);

// A ring takes at most this fraction of a limited address space.
inline constexpr std::uint64_t kAddressSpacePerRingByte = 16;

// The head of an image's block of kind `events`. Pages follow, backed by memory as they are needed.
struct alignas(64) EventRing {
  std::uint64_t opened;
  std::uint64_t closed;
  std::uint64_t pages;
  std::uint64_t cursor;               // Where to look for a page to reuse.
  Ticks overwritten_until;            // Some thread's events before this are no longer in the ring.
  alignas(64) std::uint64_t drained;  // Counts pages, to show that the collector is at work.

  EventPage& page(std::size_t index) { return reinterpret_cast<EventPage*>(this + 1)[index]; }
  const EventPage& page(std::size_t index) const {
    return reinterpret_cast<const EventPage*>(this + 1)[index];
  }
};

}  // namespace stint::raw
