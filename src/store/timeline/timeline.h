// What is needed beside a profile to make sense of its pages of events. Times are in ticks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/raw.h"
#include "model/events.h"
#include "store/chunks.h"
#include "store/raw_thread.h"

namespace stint {

struct TickSpan {
  raw::Ticks from = 0;
  raw::Ticks to = 0;  // The first tick outside it.
};

// A raw node, at the index of its number. Number 0 is no node.
struct LanePath {
  raw::SiteKind kind{};  // 0 for one that is not the program's.
  std::uint32_t parent = 0;
  FunctionId function = 0;
  bool is_part = false;  // See NamedFrame.
  bool is_system = false;
  bool is_cold = false;
  std::uint32_t inner_cost = 0;  // What timing adds inside one call, in kCostScale-ths of a tick.
  std::uint32_t outer_cost = 0;  // And to its caller.

  static constexpr double kCostScale = 256;
  NamedFrame frame() const { return {function, is_part, is_system, is_cold}; }
};

// Where a path was seen blocked: during one long wait, or on the whole in its short ones.
struct LaneWait {
  std::uint32_t path = 0;
  TickSpan seen;  // Empty for the short ones.
  Portion portion;
};

struct LaneName {
  raw::Ref site = 0;
  std::string name;
};

// One thread's events.
struct EventLane {
  std::uint32_t number = 0;
  ThreadId thread = 0;
  raw::Ticks end = 0;
  raw::Ticks blocked_at_end = 0;  // How much of the time after its last event was waiting.
  std::vector<LanePath> paths;
  std::vector<LaneWait> long_waits;  // In order.
  std::vector<LaneWait> short_waits;
  std::vector<LaneName> names;  // Of marks and counters.
};

struct Timeline {
  std::uint64_t ticks_per_second = 0;
  raw::Ticks start = 0;         // Of the recording.
  raw::Ticks lead_in = 0;       // See PageBatch.
  raw::Ticks kept_from = 0;     // Earlier events were overwritten; 0 if none were.
  std::vector<TickSpan> spans;  // In order. Events outside them are not part of the recording.
  std::vector<EventLane> lanes;
};

// Narrows the spans to `limit`.
void clip(std::vector<TickSpan>& spans, TickSpan limit);

// Needs the thread's paths as they are before borrow_samples().
EventLane describe_lane(const ImageContext& context, const RawThread& thread);

void write_timeline(const Timeline& timeline, ChunkWriter& chunks);
// Lanes that do not fit `profile` count as damage.
std::optional<Timeline> read_timeline(ChunkReader& chunks, const Profile& profile);

}  // namespace stint
