#include "store/timeline/timeline.h"

#include <algorithm>
#include <cmath>

#include "store/message.h"

namespace stint {

template <>
struct Schema<TickSpan> {
  static void fields(auto field) {
    field(1, &TickSpan::from);
    field(2, &TickSpan::to);
  }
};

template <>
struct Schema<LanePath> {
  static void columns(auto column) {
    column(1, &LanePath::kind);
    column(2, &LanePath::parent);
    column(3, &LanePath::function);
    column(4, &LanePath::is_part);
    column(5, &LanePath::is_system);
    column(6, &LanePath::inner_cost);
    column(7, &LanePath::outer_cost);
    column(8, &LanePath::is_cold);
  }
};

template <>
struct Schema<NamedFrame> {
  static void columns(auto column) {
    column(1, &NamedFrame::function);
    column(2, &NamedFrame::is_part);
    column(3, &NamedFrame::is_system);
  }
};

template <>
struct Schema<Portion> {
  static void fields(auto field) {
    field(1, &Portion::frames);
    field(2, &Portion::weight);
    field(3, &Portion::samples);
    field(4, &Portion::kind);
  }
};

template <>
struct Schema<LaneWait> {
  static void fields(auto field) {
    field(1, &LaneWait::path);
    field(2, &LaneWait::seen);
    field(3, &LaneWait::portion);
  }
};

template <>
struct Schema<LaneName> {
  static void fields(auto field) {
    field(1, &LaneName::site);
    field(2, &LaneName::name);
  }
};

template <>
struct Schema<EventLane> {
  static void fields(auto field) {
    field(1, &EventLane::number);
    field(2, &EventLane::thread);
    field(3, &EventLane::end);
    field(4, &EventLane::blocked_at_end);
    field(5, &EventLane::paths);
    field(6, &EventLane::long_waits);
    field(7, &EventLane::short_waits);
    field(8, &EventLane::names);
  }
};

// Each lane has a chunk of its own.
template <>
struct Schema<Timeline> {
  static void fields(auto field) {
    field(1, &Timeline::ticks_per_second);
    field(2, &Timeline::start);
    field(3, &Timeline::lead_in);
    field(4, &Timeline::kept_from);
    field(5, &Timeline::spans);
  }
};

namespace {

constexpr std::uint64_t kSlowestTicks = 1'000'000;
constexpr double kHeaviestPortion = 1e19;

LanePath describe_path(const ImageContext& context, const RawThread& thread, const RawPath& path) {
  LanePath described{path.kind,
                     path.parent != RawPath::kNone ? thread.paths[path.parent].number : 0,
                     path.frame.function,
                     path.frame.is_part,
                     path.frame.is_system,
                     path.frame.is_cold};
  const auto& costs = context.image.header().hook_costs;
  const auto hook = static_cast<std::size_t>(path.hook);
  if (hook >= costs.size() || costs[hook].calls == 0) return described;
  const auto per_call = [&](raw::Ticks ticks) {
    return static_cast<std::uint32_t>(
        std::llround(static_cast<double>(ticks) * LanePath::kCostScale /
                     static_cast<double>(costs[hook].calls)));
  };
  described.inner_cost = per_call(costs[hook].inner);
  described.outer_cost = per_call(costs[hook].outer);
  return described;
}

void describe_waits(const RawPath& path, EventLane& lane) {
  std::vector<Portion> rest = path.blocked_portions;
  for (const LongWait& wait : path.long_waits) {
    lane.long_waits.push_back({path.number, {wait.from, wait.to}, rest[wait.portion]});
    rest[wait.portion].weight -= static_cast<double>(wait.to - wait.from);
  }
  for (Portion& portion : rest) {
    if (portion.weight > 0) lane.short_waits.push_back({path.number, {}, std::move(portion)});
  }
}

void check(const EventLane& lane, const Profile& profile) {
  require(lane.thread < profile.threads.size(), "events belong to no thread");
  const auto is_function = [&](FunctionId id) { return id < profile.functions.size(); };
  for (std::size_t number = 0; number < lane.paths.size(); ++number) {
    const LanePath& path = lane.paths[number];
    if (path.kind == raw::SiteKind{}) continue;
    const bool is_root = path.kind == raw::SiteKind::root;
    require(is_root ? path.parent == 0
                    : path.parent < number && lane.paths[path.parent].kind != raw::SiteKind{} &&
                          is_function(path.function),
            "a path has no parent or no function");
  }
  for (const auto* waits : {&lane.long_waits, &lane.short_waits}) {
    for (const LaneWait& wait : *waits) {
      require(wait.path < lane.paths.size() && wait.portion.weight >= 0 &&
                  wait.portion.weight < kHeaviestPortion &&
                  static_cast<std::size_t>(wait.portion.kind) < kWaitKinds &&
                  std::ranges::all_of(wait.portion.frames, is_function, &NamedFrame::function),
              "a wait has no path, kind or function");
    }
  }
}

}  // namespace

void clip(std::vector<TickSpan>& spans, TickSpan limit) {
  for (TickSpan& span : spans)
    span = {std::max(span.from, limit.from), std::min(span.to, limit.to)};
  std::erase_if(spans, [](const TickSpan& span) { return span.from >= span.to; });
}

EventLane describe_lane(const ImageContext& context, const RawThread& thread) {
  EventLane lane;
  lane.number = thread.lane;
  lane.end = thread.end;
  lane.blocked_at_end = thread.blocked_at_end;
  for (const RawPath& path : thread.paths) {
    if (path.number >= lane.paths.size()) lane.paths.resize(path.number + 1);
    lane.paths[path.number] = describe_path(context, thread, path);
    describe_waits(path, lane);
  }
  std::ranges::sort(lane.long_waits, {}, [](const LaneWait& wait) { return wait.seen.from; });
  context.image.for_each<raw::Site>(
      raw::BlockKind::sites, thread.ref, [&](raw::Ref ref, const raw::Site& site) {
        if (site.kind != raw::SiteKind::mark && site.kind != raw::SiteKind::counter) return;
        lane.names.push_back({ref, std::string(context.image.text(site.name))});
      });
  return lane;
}

void write_timeline(const Timeline& timeline, ChunkWriter& chunks) {
  chunks.write(ChunkKind::timeline, encode(timeline));
  for (const EventLane& lane : timeline.lanes) chunks.write(ChunkKind::lane, encode(lane));
}

std::optional<Timeline> read_timeline(ChunkReader& chunks, const Profile& profile) {
  std::optional<Timeline> timeline;
  chunks.read_all(ChunkKind::timeline, [&](std::string_view payload) {
    auto read = decode<Timeline>(payload);
    require(read.ticks_per_second >= kSlowestTicks, "the timeline has no clock");
    raw::Ticks previous = read.start;
    for (const TickSpan& span : read.spans) {
      require(previous <= span.from && span.from < span.to, "the timeline's spans overlap");
      previous = span.to;
    }
    timeline = std::move(read);
  });
  if (!timeline) return timeline;
  std::vector<bool> has_lane(profile.threads.size());
  chunks.read_all(ChunkKind::lane, [&](std::string_view payload) {
    EventLane lane = decode<EventLane>(payload);
    check(lane, profile);
    require(!has_lane[lane.thread], "a thread has two lanes");
    has_lane[lane.thread] = true;
    timeline->lanes.push_back(std::move(lane));
  });
  return timeline;
}

}  // namespace stint
