#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace stint {

enum class EventKind : std::uint8_t { begin, end, complete, mark, counter };

// An event without its texts.
struct SpooledEvent {
  std::int64_t time;
  std::int64_t extent;   // A duration, a task, or the bits of a counter's value.
  std::uint64_t offset;  // In the file.
  std::uint32_t label;   // The number of a detail if `detailed`, or else of a function.
  EventKind kind;
  bool detailed;

  bool operator==(const SpooledEvent&) const = default;
};

// Fresh pages of a file cost more time than packing does, so an event on disk is its difference
// from the one before: about ten bytes.
void append_packed(std::span<const SpooledEvent> events, std::string& bytes);
// Replaces `events` with those that one append_packed() wrote.
void unpack(std::string bytes, std::vector<SpooledEvent>& events);

}  // namespace stint
