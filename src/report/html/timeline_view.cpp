#include <cmath>
#include <utility>

#include "report/html/views.h"
#include "report/wait_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kCounterNameWidth = 60;

// Times are differences from the one before, which take fewer digits.
template <typename NameOf>
void write_slice_row(Page& page, const SliceRow& row, NameOf name_of) {
  JsonWriter& json = page.json().begin_object().key("times").begin_array();
  Cost last = 0;
  for (const Slice& slice : row) {
    json.value(slice.start - std::exchange(last, slice.end)).value(slice.end - slice.start);
  }
  json.end_array();
  page.array_field("names", row, [&](const Slice& slice) { return name_of(slice.name); });
  page.array_field("counts", row, [](const Slice& slice) {
    return (slice.mixed ? -1 : 1) * static_cast<std::int64_t>(slice.count);
  });
  page.array_field("idle", row, [](const Slice& slice) {
    const auto span = static_cast<double>(slice.end - slice.start);
    return span > 0 ? std::lround(100 - 100 * static_cast<double>(slice.busy) / span) : 0;
  });
  json.key("remarks").begin_object();
  for (const Slice& slice : row) {
    std::string remark = slice.detail ? *slice.detail : "";
    if (slice.ending != Ending::returned) {
      remark += remark.empty() ? "" : " · ";
      remark += slice.ending == Ending::cut ? "cut by the window" : "never returned";
    }
    if (!remark.empty()) json.field(std::to_string(&slice - row.data()), remark);
  }
  json.end_object().end_object();
}

void write_lane(Page& page, const Profile& profile, const TimelineSketch& sketch,
                const Lane& lane) {
  JsonWriter& json = page.json().begin_object().field("title", thread_title(profile, lane.thread));
  json.key("marks");
  write_slice_row(page, lane.marks, [&](std::uint32_t mark) {
    return page.shared_name({sketch.mark_names[mark], {}, {}, 0, FunctionKind::scope});
  });
  json.key("waits");
  write_slice_row(page, lane.waits, [&](std::uint32_t kind) {
    const std::string name = fmt::format("{} (waiting)", kWaitNames.at(kind).heading);
    return page.shared_name({name, {}, {}, 0, FunctionKind::scope});
  });
  json.key("rows").begin_array();
  for (const SliceRow& row : lane.rows) {
    write_slice_row(page, row, [&](FunctionId id) { return page.name(profile.functions[id]); });
  }
  json.end_array().end_object();
}

void write_counter_track(Page& page, const Profile& profile, const CounterTrack& track) {
  std::string title = shorten(track.name, kCounterNameWidth);
  if (profile.processes.size() > 1) {
    title += fmt::format(" · process {}", profile.processes[track.process].id);
  }
  page.json().begin_object().field("title", title);
  page.array_field("times", track.points, &CounterPoint::time);
  page.array_field("values", track.points, &CounterPoint::last);
  page.array_field("lows", track.points, &CounterPoint::minimum);
  page.array_field("highs", track.points, &CounterPoint::maximum);
  page.json().end_object();
}

void note_timeline_losses(Page& page, const Profile& profile, const TimelineSketch& sketch) {
  if (sketch.grain > 0) {
    page.note(fmt::format(
        "Of {}, each one longer than {} is drawn by itself; shorter calls and marks are merged "
        "with their neighbours. A page for a narrower window (--from, --to) has more detail.",
        counted(sketch.calls, "call"), Scale(profile, 1).text(sketch.grain)));
  }
  if (sketch.deep_calls > 0) {
    page.note(fmt::format("The timeline leaves out {} more than {} levels deep.",
                          counted(sketch.deep_calls, "call"), TimelineSketch::kDeepestRow));
  }
  if (sketch.omitted_threads > 0) {
    page.note(fmt::format("The timeline has the {} longest threads, and leaves out {}.",
                          sketch.lanes.size(), readable_count(sketch.omitted_threads)));
  }
  if (std::ranges::any_of(sketch.counters, &CounterTrack::thinned)) {
    page.note("Close values of a counter are merged into their range.");
  }
  if (sketch.omitted_counter_values > 0) {
    page.note(fmt::format("The timeline has the first {} counters, and leaves out {} of others.",
                          sketch.counters.size(), counted(sketch.omitted_counter_values, "value")));
  }
}

}  // namespace

void write_timeline_view(Page& page, const Profile& profile, TimelineSketch& sketch) {
  sketch.shrink(page.limit(TimelineSketch::kUsualSlices));
  page.view("timeline", "Timeline", [&] {
    page.block("timeline", "", [&] {
      JsonWriter& json = page.json().field("unit", Scale(profile, 1).unit_name());
      json.key("lanes").begin_array();
      for (const Lane& lane : sketch.lanes) write_lane(page, profile, sketch, lane);
      json.end_array().key("counters").begin_array();
      for (const CounterTrack& track : sketch.counters) write_counter_track(page, profile, track);
      json.end_array();
    });
    note_timeline_losses(page, profile, sketch);
  });
}

}  // namespace stint
