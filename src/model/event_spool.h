#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/packed_events.h"
#include "support/temporary_file.h"

namespace stint {

// Sorts each lane's events by time, in little memory. They are sorted a few thousand at a time as
// they come, wait on disk, and are merged as they are read.
class EventSpool {
 public:
  void append(std::size_t lane, const SpooledEvent& event);
  // Must follow the last append(), and come before read().
  void flush();

  // Passes a lane's events in order of time, a few at a time. Ties stay in the order of offsets.
  void read(std::size_t lane, const std::function<void(std::span<SpooledEvent>)>& receive) const;

 private:
  struct Piece {
    std::uint64_t offset;
    std::size_t bytes;
  };
  using Run = std::vector<Piece>;  // Events in order.
  struct Lane {
    std::vector<SpooledEvent> recent;
    std::vector<Run> runs;
    std::int64_t latest = 0;  // Of the last run.
  };
  class RunReader;

  void set_aside(Lane& lane);
  void load(const Piece& piece, std::vector<SpooledEvent>& events) const;

  std::vector<Lane> lanes_;
  std::size_t recent_ = 0;  // Over all lanes.
  TemporaryFile file_;
  std::string unwritten_;  // What comes after the file's end. A small input never leaves it.
};

}  // namespace stint
