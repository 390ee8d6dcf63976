// A thread's place in its timeline.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "format/events.h"

namespace stint::runtime {

// The number or text that a scope carries.
struct ScopeDetail {
  raw::Op op;
  std::uint32_t word_count;
  std::array<raw::EventWord, raw::kLongestDetail / sizeof(raw::EventWord)> words;
  std::size_t depth;  // With `start`, tells whether the frame at that depth is still its own.
  raw::Ticks start;
};

struct EventLog {
  static constexpr std::size_t kKeptDetails = 32;

  struct Spare {
    ScopeDetail next;
    std::array<ScopeDetail, kKeptDetails> open;  // By depth, for restating the stack.
    raw::EventPage scratch;
  };

  raw::EventPage* page;       // Null without a timeline.
  raw::Ticks time;            // That of the latest word.
  const ScopeDetail* detail;  // For the next frame.
  raw::Ticks slow_call;       // Longer calls may trigger a save.

  std::uint64_t words_since_restating;
  raw::Ticks restated_at;
  raw::Ticks retry_at;  // When to look for a page again, after finding none.
  Spare* spare;
};

}  // namespace stint::runtime
