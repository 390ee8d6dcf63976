#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "support/spool.h"

namespace stint {

enum class EventKind : std::uint8_t { begin, end, complete, mark, counter };

// An event without its texts. Sorting holds 24 bytes for each, which is under half of its JSON.
struct SpooledEvent {
  static constexpr std::uint64_t kFarthestOffset = (std::uint64_t{1} << 37) - 1;
  static constexpr std::uint32_t kNoLabel = (1U << 23) - 1;

  std::int64_t time;
  std::int64_t extent;        // A duration, a task, or the bits of a counter's value.
  std::uint64_t offset : 37;  // In the file.
  EventKind kind : 3;
  bool detailed : 1;
  std::uint32_t label : 23;  // The number of a detail if `detailed`, or else of a function.

  bool operator==(const SpooledEvent&) const = default;
};

// Sets events aside by lane. Fresh pages of a file cost more time than packing does, so each event
// is stored as its difference from the one before: about eight bytes.
class EventSpool {
 public:
  void append(std::size_t lane, const SpooledEvent& event);
  // Passes a lane's events as they came, a few at a time.
  void read(std::size_t lane,
            const std::function<void(std::span<const SpooledEvent>)>& receive) const;

 private:
  struct Previous {
    std::uint64_t time = 0;
    std::uint64_t offset = 0;
  };

  std::vector<Previous> previous_;  // By lane.
  Spool spool_;
};

// Ties stay in the order of their offsets.
void sort_by_time(std::span<SpooledEvent> events);

}  // namespace stint
