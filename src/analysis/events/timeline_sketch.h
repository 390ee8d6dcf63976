// A timeline of bounded size, for any number of events. Long calls stay; short neighbours merge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/events.h"
#include "model/profile.h"

namespace stint {

// One call, mark or wait, or several neighbours with the same caller.
struct Slice {
  Cost start = 0;
  Cost end = 0;
  Cost busy = 0;  // The sum of the calls' durations.
  Cost longest = 0;
  std::uint64_t count = 1;
  // Of the longest: a FunctionId, a WaitKind, or an index into TimelineSketch::mark_names.
  std::uint32_t name = 0;
  bool mixed = false;  // Whether some have another name.
  Ending ending = Ending::returned;
  std::unique_ptr<std::string> detail = {};  // Of the longest.
};

using SliceRow = std::vector<Slice>;  // In order, and without overlaps.

struct Lane {
  Thread thread;               // Who it is, without any figures.
  std::vector<SliceRow> rows;  // By depth.
  SliceRow marks;
  SliceRow waits;
};

// One value, or the values of a short stretch.
struct CounterPoint {
  Cost time = 0;  // Of the last.
  double last = 0;
  double minimum = 0;
  double maximum = 0;
};

struct CounterTrack {
  std::string name;
  std::uint32_t process = 0;
  std::vector<CounterPoint> points;  // In order.
  bool thinned = false;
};

struct TimelineSketch {
  static constexpr std::size_t kUsualSlices = 200'000;
  static constexpr std::size_t kMostLanes = 128;
  static constexpr std::size_t kDeepestRow = 100;
  static constexpr std::size_t kMostCounters = 32;

  std::vector<Lane> lanes;
  std::vector<std::string> mark_names;
  std::vector<CounterTrack> counters;
  Cost grain = 0;  // No merged slice is longer, so each longer call has its own. 0 if none merged.
  std::uint64_t calls = 0;       // In all the rows.
  std::uint64_t deep_calls = 0;  // Left out, as are the next two.
  std::uint64_t omitted_threads = 0;
  std::uint64_t omitted_counter_values = 0;

  // Widens the grain until at most `slices` are left, or one in each row.
  void shrink(std::size_t slices);
};

struct SketchChoice {
  std::function<bool(const Thread&)> shows_thread = [](const Thread&) { return true; };
  // The callees of a function that is not shown move up.
  std::function<bool(const Function&)> shows_function = [](const Function&) { return true; };
  std::size_t slices = TimelineSketch::kUsualSlices;
};

// `stream` plays the events of `profile`. If threads are too many, the busiest get the lanes.
TimelineSketch sketch_timeline(const Profile& profile,
                               const std::function<void(EventConsumer&)>& stream,
                               const SketchChoice& choice = {});

}  // namespace stint
