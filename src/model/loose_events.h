#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/builder.h"
#include "model/held_call.h"
#include "model/name_table.h"
#include "support/spool.h"

namespace stint {

struct LooseEvent {
  enum class Kind : std::uint8_t { begin, end, complete, mark, counter };

  Kind kind = Kind::mark;
  Timestamp time = 0;
  std::string_view name;  // An end may have none.
  Cost duration = 0;      // Of a complete call.
  double value = 0;       // Of a counter.
  // On a lane of tasks, which one it belongs to. Different tasks overlap freely.
  std::int64_t task = 0;
  Detail detail;
  std::uint64_t offset = 0;  // In the file.
};

// Holds events that come in any order, and gives them to a Builder in order of time. They wait on
// disk; a lane is brought into memory only if it must be sorted, at 24 bytes an event.
class LooseEvents {
 public:
  explicit LooseEvents(std::string file) : file_(std::move(file)) {}

  void add(std::size_t lane, const LooseEvent& event);

  const std::vector<Function>& functions() const { return functions_; }
  std::optional<Timestamp> earliest() const { return earliest_; }
  bool has_events(std::size_t lane) const { return lane < lanes_.size() && lanes_[lane].size > 0; }
  bool has_calls() const { return has_calls_; }

  void deliver(std::size_t lane, Builder& builder, ThreadId thread) const;
  // Spreads a lane of tasks over as few threads as keep them apart.
  void deliver_tasks(std::size_t lane, Builder& builder,
                     const std::function<ThreadId()>& add_thread) const;

 private:
  class Delivery;

  struct Record {
    Timestamp time;
    std::int64_t extent;  // A duration, a task, or the bits of a counter's value.
    std::uint64_t offset : 37;
    LooseEvent::Kind kind : 3;
    bool detailed : 1;
    std::uint32_t label : 23;  // An index into details_ if `detailed`, or else into functions_.
  };
  struct LaneState {
    std::size_t size = 0;
    bool in_order = true;
    Timestamp latest = std::numeric_limits<Timestamp>::min();
    unsigned kinds_at_latest = 0;  // One bit for each.
  };

  void for_each_in_order(std::size_t lane, bool measure_begins,
                         const std::function<void(std::span<const Record>)>& receive) const;

  std::string file_;
  std::vector<Function> functions_;
  NameTable names_{functions_, true};
  std::vector<HeldCall> details_;
  std::vector<LaneState> lanes_;
  Spool spool_;
  std::optional<Timestamp> earliest_;
  bool has_calls_ = false;
};

}  // namespace stint
