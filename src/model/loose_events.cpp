#include "model/loose_events.h"

#include <algorithm>
#include <bit>

#include "model/batch_size.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr std::size_t kArrivalBytes = batch_size(1 << 20);

constexpr unsigned bit_of(EventKind kind) { return 1U << static_cast<unsigned>(kind); }

constexpr bool starts_call(EventKind kind) {
  return (bit_of(kind) & (bit_of(EventKind::begin) | bit_of(EventKind::complete))) != 0;
}

}  // namespace

void LooseEvents::add(std::size_t lane, const LooseEvent& event) {
  if (event.offset > SpooledEvent::kFarthestOffset)
    throw Error("{}: it is over 128 GiB long", file_);
  Arrivals& arrivals = arrivals_.filling();
  const bool detailed = starts_call(event.kind) && event.detail.index() != 0;
  if (detailed) arrivals.details.emplace_back(0, event.detail);
  arrivals.names.append(event.name);
  Arrival& arrival = arrivals.events.emplace_back();
  arrival.lane = static_cast<std::uint32_t>(lane);
  arrival.name_size = static_cast<std::uint32_t>(event.name.size());
  arrival.time = event.time;
  arrival.extent = event.kind == EventKind::complete  ? event.duration
                   : event.kind == EventKind::counter ? std::bit_cast<Cost>(event.value)
                                                      : event.task;
  arrival.offset = event.offset;
  arrival.kind = event.kind;
  arrival.detailed = detailed;
  if (arrivals.events.size() * sizeof(Arrival) + arrivals.names.size() >= kArrivalBytes) {
    arrivals_.hand_over();
  }
}

void LooseEvents::store(const Arrivals& arrivals) {
  const char* name = arrivals.names.data();
  auto held = arrivals.details.begin();
  for (const Arrival& arrival : arrivals.events) {
    std::uint32_t label = label_of(arrival, {name, arrival.name_size});
    name += arrival.name_size;
    const bool detailed = arrival.detailed && details_.size() < SpooledEvent::kNoLabel;
    if (detailed) label = label_of(label, held++->detail());
    const SpooledEvent event{arrival.time, arrival.extent, arrival.offset,
                             arrival.kind, detailed,       label};
    spool_.append(arrival.lane, event);
    note_order(arrival);
  }
}

inline std::uint32_t LooseEvents::label_of(const Arrival& arrival, std::string_view name) {
  if (name.empty() && arrival.kind == EventKind::end) return SpooledEvent::kNoLabel;
  const FunctionId function = names_.intern(name.empty() ? "(unnamed)" : name);
  if (function < SpooledEvent::kNoLabel) return function;
  throw Error("{}: offset {}: over {} distinct names", file_, arrival.offset,
              SpooledEvent::kNoLabel);
}

std::uint32_t LooseEvents::label_of(FunctionId function, const Detail& detail) {
  const auto next = static_cast<std::uint32_t>(details_.size());
  const std::size_t hash = std::hash<Detail>()(detail) * 31 + function;
  const auto [entry, added] = details_by_hash_.try_emplace(static_cast<std::uint32_t>(hash), next);
  if (!added) {
    const HeldCall& known = details_[entry->second];
    if (known.function() == function && known.detail() == detail) return entry->second;
  }
  details_.emplace_back(function, detail);
  return entry->second = next;
}

inline void LooseEvents::note_order(const Arrival& arrival) {
  if (arrival.lane >= lanes_.size()) lanes_.resize(arrival.lane + 1);
  LaneState& state = lanes_[arrival.lane];
  state.kinds_at_latest =
      (arrival.time == state.latest ? state.kinds_at_latest : 0) | bit_of(arrival.kind);
  // Which of a begin and a complete call at one time is the outer shows only at the begin's end.
  constexpr unsigned kAmbiguous = bit_of(EventKind::begin) | bit_of(EventKind::complete);
  if (arrival.time < state.latest || (state.kinds_at_latest & kAmbiguous) == kAmbiguous) {
    state.in_order = false;
  }
  state.latest = arrival.time;
  ++state.size;
  earliest_ = std::min(earliest_.value_or(arrival.time), arrival.time);
  has_calls_ = has_calls_ || starts_call(arrival.kind);
}

void LooseEvents::for_each_in_order(
    std::size_t lane, bool measure_begins,
    const std::function<void(std::span<const SpooledEvent>)>& receive) const {
  if (lanes_[lane].in_order) return spool_.read(lane, receive);
  std::vector<SpooledEvent> events;
  events.reserve(lanes_[lane].size);
  spool_.read(lane, [&](std::span<const SpooledEvent> some) {
    events.insert(events.end(), some.begin(), some.end());
  });
  sort_by_time(events);
  // A rough pairing is enough here: the lengths only rank calls that start together.
  std::vector<SpooledEvent*> open;
  for (SpooledEvent& event : measure_begins ? std::span(events) : std::span<SpooledEvent>()) {
    if (event.kind == EventKind::begin) {
      event.extent = std::numeric_limits<Cost>::max();
      open.push_back(&event);
    } else if (event.kind == EventKind::end && !open.empty()) {
      Cost length = 0;
      if (!__builtin_sub_overflow(event.time, open.back()->time, &length)) {
        open.back()->extent = length;
      }
      open.pop_back();
    }
  }
  receive(events);
}

}  // namespace stint
