#include "analysis/events/timeline_sketch.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "analysis/thread_time.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kSlicesPerCounterPoint = 10;
constexpr std::size_t kDetailWidth = 120;

void absorb(Slice& into, Slice& next) {
  into.end = next.end;
  into.busy += next.busy;
  into.count += next.count;
  into.mixed |= next.mixed || next.name != into.name;
  if (next.ending != Ending::returned) into.ending = next.ending;
  if (next.longest <= into.longest) return;
  into.longest = next.longest;
  into.name = next.name;
  into.detail = std::move(next.detail);
}

// Slices past the last of `callers` belong to the one call that is still open.
void merge_row(SliceRow& row, const SliceRow& callers, Cost grain) {
  constexpr std::size_t kMostSlack = 8;
  // A row that has fallen idle gives its room back, or each in turn would keep a whole batch's.
  if (row.capacity() > kMostSlack * row.size()) row.shrink_to_fit();
  std::size_t kept = 0;
  auto caller = callers.begin();
  for (Slice& slice : row) {
    const auto last_caller = caller;
    while (caller != callers.end() && caller->end < slice.end) ++caller;
    if (kept > 0 && caller == last_caller && slice.end - row[kept - 1].start <= grain) {
      absorb(row[kept - 1], slice);
    } else if (Slice& place = row[kept++]; &place != &slice) {
      place = std::move(slice);
    }
  }
  row.resize(kept);
}

// Leaves about `limit` points, and every extreme.
void thin_counter(CounterTrack& track, std::size_t limit) {
  std::vector<CounterPoint>& points = track.points;
  // The threads of a process come in any interleaving.
  std::ranges::stable_sort(points, {}, &CounterPoint::time);
  if (points.size() <= limit) return;
  const Cost first = points.front().time;
  const Cost cell = (points.back().time - first) / static_cast<Cost>(limit) + 1;
  std::size_t kept = 0;
  for (CounterPoint point : points) {
    if (kept > 0 && (points[kept - 1].time - first) / cell == (point.time - first) / cell) {
      const CounterPoint& earlier = points[--kept];
      point.minimum = std::min(point.minimum, earlier.minimum);
      point.maximum = std::max(point.maximum, earlier.maximum);
    }
    points[kept++] = point;
  }
  points.resize(kept);
  track.thinned = true;
}

std::vector<ThreadId> busiest_threads(const Profile& profile, const SketchChoice& choice) {
  std::vector<const Thread*> threads = all_threads(profile);
  std::erase_if(threads, [&](const Thread* thread) {
    return !choice.shows_thread(*thread) || (thread->nodes.empty() && thread->marks.empty());
  });
  std::vector<ThreadId> ids;
  for (const Thread* thread : longest_first(threads)) {
    ids.push_back(static_cast<ThreadId>(thread - profile.threads.data()));
  }
  return ids;
}

class Sketcher final : public EventConsumer {
 public:
  Sketcher(const Profile& profile, const SketchChoice& choice)
      : profile_(profile), limit_(choice.slices), threads_(profile.threads.size()) {
    for (const Function& function : profile.functions) {
      shown_.push_back(choice.shows_function(function));
    }
    for (ThreadId id = 0; id < threads_.size(); ++id) {
      threads_[id].shown = choice.shows_thread(profile.threads[id]);
    }
    std::vector<ThreadId> ids = busiest_threads(profile, choice);
    const std::size_t lanes = std::min(ids.size(), TimelineSketch::kMostLanes);
    sketch_.omitted_threads = ids.size() - lanes;
    ids.resize(lanes);
    std::ranges::sort(ids, {}, [&](ThreadId id) { return std::pair(thread(id).process, id); });
    sketch_.lanes.resize(lanes);
    for (std::size_t index = 0; index < lanes; ++index) {
      Lane& lane = sketch_.lanes[index];
      lane.thread.process = thread(ids[index]).process;
      lane.thread.id = thread(ids[index]).id;
      lane.thread.name = thread(ids[index]).name;
      threads_[ids[index]].lane = &lane;
    }
  }

  void enter(ThreadId id, Cost /*time*/, FunctionId function, const Detail& detail) override {
    ThreadState& state = threads_[id];
    if (state.lane == nullptr || !shown_[function]) return;
    if (state.depth++ >= TimelineSketch::kDeepestRow) return;
    if (state.details.size() < state.depth) {
      state.details.emplace_back();
      state.lane->rows.emplace_back();
    }
    if (const auto* number = std::get_if<std::int64_t>(&detail)) {
      state.details[state.depth - 1] = std::make_unique<std::string>(std::to_string(*number));
    } else if (const auto* text = std::get_if<std::string_view>(&detail)) {
      state.details[state.depth - 1] = std::make_unique<std::string>(shorten(*text, kDetailWidth));
    }
  }

  void leave(ThreadId id, Cost time, FunctionId function, Cost start, Ending ending) override {
    ThreadState& state = threads_[id];
    if (state.lane == nullptr || !shown_[function]) return;
    if (--state.depth >= TimelineSketch::kDeepestRow) {
      ++sketch_.deep_calls;
      return;
    }
    ++sketch_.calls;
    add(state.lane->rows[state.depth], {start, time, time - start, time - start, 1, function, false,
                                        ending, std::move(state.details[state.depth])});
  }

  void mark(ThreadId id, Cost time, std::string_view name) override {
    if (threads_[id].lane == nullptr) return;
    const auto [known, added] =
        mark_ids_.try_emplace(absl::string_view(name.data(), name.size()), mark_ids_.size());
    if (added) sketch_.mark_names.emplace_back(name);
    add(threads_[id].lane->marks, {.start = time, .end = time, .name = known->second});
  }

  void wait(ThreadId id, Cost time, Cost duration, WaitKind kind,
            std::span<const FunctionId> /*untimed*/) override {
    if (threads_[id].lane == nullptr) return;
    add(threads_[id].lane->waits,
        {time, time + duration, duration, duration, 1, static_cast<std::uint32_t>(kind)});
  }

  void counter(ThreadId id, Cost time, std::string_view name, double value) override {
    if (!threads_[id].shown) return;
    std::vector<CounterTrack>& tracks = sketch_.counters;
    const std::uint32_t process = thread(id).process;
    auto track = std::ranges::find_if(tracks, [&](const CounterTrack& known) {
      return known.process == process && known.name == name;
    });
    if (track == tracks.end()) {
      if (tracks.size() == TimelineSketch::kMostCounters) {
        ++sketch_.omitted_counter_values;
        return;
      }
      track = tracks.insert(track, {std::string(name), process, {}});
    }
    track->points.push_back({time, value, value, value});
    count_event();
  }

  TimelineSketch finish() {
    sketch_.shrink(limit_);
    return std::move(sketch_);
  }

 private:
  struct ThreadState {
    bool shown = false;
    Lane* lane = nullptr;
    std::size_t depth = 0;
    std::vector<std::unique_ptr<std::string>> details;  // Of the open calls.
  };

  const Thread& thread(ThreadId id) const { return profile_.threads[id]; }

  void add(SliceRow& row, Slice slice) {
    row.push_back(std::move(slice));
    count_event();
  }

  // Merging in batches costs each event a constant share of a pass over the sketch.
  void count_event() {
    if (++unmerged_ < 2 * limit_) return;
    sketch_.shrink(limit_);
    unmerged_ = 0;
  }

  const Profile& profile_;
  std::size_t limit_;
  std::vector<ThreadState> threads_;
  std::vector<bool> shown_;  // By function.
  absl::flat_hash_map<std::string, std::uint32_t> mark_ids_;
  std::size_t unmerged_ = 0;
  TimelineSketch sketch_;
};

}  // namespace

void TimelineSketch::shrink(std::size_t slices) {
  for (CounterTrack& track : counters) {
    thin_counter(track, slices / kSlicesPerCounterPoint / counters.size() + 1);
  }
  while (true) {
    std::size_t left = 0;
    std::size_t rows = 0;
    const auto merge = [&](SliceRow& row, const SliceRow& callers) {
      if (grain > 0) merge_row(row, callers, grain);
      left += row.size();
      rows += row.empty() ? 0 : 1;
    };
    for (Lane& lane : lanes) {
      const SliceRow none;
      merge(lane.marks, none);
      merge(lane.waits, none);
      for (std::size_t depth = 0; depth < lane.rows.size(); ++depth) {
        merge(lane.rows[depth], depth == 0 ? none : lane.rows[depth - 1]);
      }
    }
    constexpr Cost kWidest = std::numeric_limits<Cost>::max();
    if (left <= std::max(slices, rows) || grain == kWidest) return;
    grain += std::min(grain / 4 + 1, kWidest - grain);
  }
}

TimelineSketch sketch_timeline(const Profile& profile,
                               const std::function<void(EventConsumer&)>& stream,
                               const SketchChoice& choice) {
  Sketcher sketcher(profile, choice);
  stream(sketcher);
  return sketcher.finish();
}

}  // namespace stint
