#include "model/loose_events.h"

#include <algorithm>
#include <bit>

#include "model/batch_size.h"

namespace stint {
namespace {

constexpr std::size_t kArrivalBytes = batch_size(1 << 20);

constexpr unsigned bit_of(EventKind kind) { return 1U << static_cast<unsigned>(kind); }

constexpr unsigned kStartsOfCalls = bit_of(EventKind::begin) | bit_of(EventKind::complete);

}  // namespace

void LooseEvents::add(std::size_t lane, const LooseEvent& event) {
  Arrivals& arrivals = arrivals_.filling();
  const bool detailed = (bit_of(event.kind) & kStartsOfCalls) != 0 && event.detail.index() != 0;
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

void LooseEvents::finish() {
  arrivals_.finish();
  spool_.flush();
}

void LooseEvents::store(const Arrivals& arrivals) {
  const char* name = arrivals.names.data();
  auto held = arrivals.details.begin();
  for (const Arrival& arrival : arrivals.events) {
    std::uint32_t label = function_of(arrival.kind, {name, arrival.name_size});
    name += arrival.name_size;
    if (arrival.detailed) label = label_of(label, held++->detail());
    spool_.append(arrival.lane, {arrival.time, arrival.extent, arrival.offset, label, arrival.kind,
                                 arrival.detailed});
    if (arrival.lane >= kinds_.size()) kinds_.resize(arrival.lane + 1);
    kinds_[arrival.lane] |= bit_of(arrival.kind);
    earliest_ = std::min(earliest_.value_or(arrival.time), arrival.time);
  }
}

inline FunctionId LooseEvents::function_of(EventKind kind, std::string_view name) {
  if (!name.empty()) return names_.intern(name);
  return kind == EventKind::end ? Builder::kAnyFunction : names_.intern("(unnamed)");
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

bool LooseEvents::has_calls() const {
  return std::ranges::any_of(kinds_, [](unsigned kinds) { return (kinds & kStartsOfCalls) != 0; });
}

// Which of a begin and a complete call at one time is the outer shows only at the begin's end. A
// rough pairing is enough to rank them. Empty if the lane does not have both.
std::vector<Cost> LooseEvents::lengths_of_begins(std::size_t lane) const {
  std::vector<Cost> lengths;
  if ((kinds_[lane] & kStartsOfCalls) != kStartsOfCalls) return lengths;
  std::vector<std::pair<std::size_t, Timestamp>> open;
  spool_.read(lane, [&](std::span<const SpooledEvent> events) {
    for (const SpooledEvent& event : events) {
      if (event.kind == EventKind::begin) {
        open.emplace_back(lengths.size(), event.time);
        lengths.push_back(std::numeric_limits<Cost>::max());
      } else if (event.kind == EventKind::end && !open.empty()) {
        const auto [begin, start] = open.back();
        if (Cost length = 0; !__builtin_sub_overflow(event.time, start, &length)) {
          lengths[begin] = length;
        }
        open.pop_back();
      }
    }
  });
  return lengths;
}

}  // namespace stint
