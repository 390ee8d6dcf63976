#include "model/aggregator.h"

#include <algorithm>
#include <utility>

namespace stint {
namespace {

template <typename Map>
auto& entry_named(Map& map, std::string_view name) {
  const auto known = map.find(name);
  return known != map.end() ? known->second : map[std::string(name)];
}

}  // namespace

Aggregator::Sums& Aggregator::sums_of(ThreadId thread) {
  if (thread >= threads_.size()) threads_.resize(thread + 1);
  return threads_[thread];
}

void Aggregator::enter(ThreadId thread, Cost /*time*/, FunctionId function,
                       const Detail& /*detail*/) {
  Sums& sums = sums_of(thread);
  sums.current = sums.index.child(sums.paths, sums.current, function);
  Path& path = sums.paths[sums.current];
  if (path.calls++ > 0) return;
  const auto [entry, added] = sums.durations_of.try_emplace(function, sums.durations.size());
  if (added) sums.durations.emplace_back().function.function = function;
  path.durations = entry->second;
}

void Aggregator::leave(ThreadId thread, Cost time, FunctionId /*function*/, Cost start,
                       Ending ending) {
  Sums& sums = threads_[thread];
  Path& path = sums.paths[sums.current];
  const Cost duration = time - start;
  sums.current = path.parent;
  path.total += duration;
  if (ending == Ending::unfinished) ++path.open_calls;
  if (ending != Ending::returned) return;
  Durations& durations = sums.durations[path.durations];
  Latency& latency = durations.function.latency;
  latency.minimum = std::min(latency.minimum, duration);
  latency.maximum = std::max(latency.maximum, duration);
  ++durations.calls_by_bucket[Latency::bucket_middle(duration)];
}

void Aggregator::mark(ThreadId thread, Cost /*time*/, std::string_view name) {
  ++entry_named(sums_of(thread).marks, name);
}

void Aggregator::counter(ThreadId thread, Cost time, std::string_view name, double value) {
  Counter& counter = entry_named(sums_of(thread).counters, name);
  if (counter.count++ == 0) {
    counter.name = name;
    counter.minimum = counter.maximum = value;
  }
  counter.last = value;
  counter.last_time = time;
  counter.minimum = std::min(counter.minimum, value);
  counter.maximum = std::max(counter.maximum, value);
  counter.sum += value;
}

void Aggregator::move_into(std::vector<Thread>& threads) {
  for (std::size_t id = 0; id < threads_.size(); ++id) {
    Sums sums = std::move(threads_[id]);
    Thread& thread = threads[id];
    sums.index = {};
    thread.nodes.reserve(sums.paths.size());
    for (const Path& path : sums.paths) {
      thread.nodes.push_back({path.parent, path.function, path.calls, path.open_calls, path.total});
      if (path.parent != kNoParent) thread.nodes[path.parent].self -= path.total;
    }
    for (Durations& durations : sums.durations) {
      std::vector<Latency::Bucket>& buckets = durations.function.latency.buckets;
      buckets.reserve(durations.calls_by_bucket.size());
      for (const auto& [middle, calls] : std::exchange(durations.calls_by_bucket, {})) {
        buckets.push_back({middle, calls});
      }
      std::ranges::sort(buckets, {}, &Latency::Bucket::duration);
      thread.functions.push_back(std::move(durations.function));
    }
    for (const auto& [name, count] : sums.marks) thread.marks.push_back({name, count});
    for (const auto& [name, counter] : sums.counters) thread.counters.push_back(counter);
  }
}

}  // namespace stint
