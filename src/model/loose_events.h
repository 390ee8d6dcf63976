#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/batch_relay.h"
#include "model/builder.h"
#include "model/event_spool.h"
#include "model/held_call.h"
#include "model/name_table.h"

namespace stint {

struct LooseEvent {
  EventKind kind = EventKind::mark;
  Timestamp time = 0;
  std::string_view name;  // An end may have none.
  Cost duration = 0;      // Of a complete call.
  double value = 0;       // Of a counter.
  // On a lane of tasks, which one it belongs to. Different tasks overlap freely.
  std::int64_t task = 0;
  Detail detail;
  std::uint64_t offset = 0;  // In the file.
};

// Holds events that come in any order, and gives them to a Builder in order of time.
class LooseEvents {
 public:
  // Names are looked up and events stored on a second thread.
  void add(std::size_t lane, const LooseEvent& event);
  // Must follow the last add(), and come before any of the rest.
  void finish();

  const std::vector<Function>& functions() const { return functions_; }
  std::optional<Timestamp> earliest() const { return earliest_; }
  bool has_events(std::size_t lane) const { return lane < kinds_.size() && kinds_[lane] != 0; }
  bool has_calls() const;

  void deliver(std::size_t lane, Builder& builder, ThreadId thread) const;
  // Spreads a lane of tasks over as few threads as keep them apart.
  void deliver_tasks(std::size_t lane, Builder& builder,
                     const std::function<ThreadId()>& add_thread) const;

 private:
  class Delivery;

  struct Arrival {
    Timestamp time;
    std::int64_t extent;
    std::uint64_t offset;
    std::uint32_t lane;
    std::uint32_t name_size;
    EventKind kind;
    bool detailed;
  };
  struct Arrivals {
    std::vector<Arrival> events;
    std::string names;              // Back to back.
    std::vector<HeldCall> details;  // Of the events that are `detailed`.

    void clear() {
      events.clear();
      names.clear();
      details.clear();
    }
  };

  void store(const Arrivals& arrivals);
  FunctionId function_of(EventKind kind, std::string_view name);
  std::uint32_t label_of(FunctionId function, const Detail& detail);
  std::vector<Cost> lengths_of_begins(std::size_t lane) const;

  alignas(kCacheLine) std::vector<Function> functions_;
  NameTable names_{functions_, true};
  std::vector<HeldCall> details_;
  absl::flat_hash_map<std::uint32_t, std::uint32_t> details_by_hash_;  // Finds those that repeat.
  std::vector<unsigned> kinds_;  // For each lane, a bit for each kind of event that it has.
  EventSpool spool_;
  std::optional<Timestamp> earliest_;
  BatchRelay<Arrivals> arrivals_{std::bind_front(&LooseEvents::store, this)};
};

}  // namespace stint
