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

void add_value(Counter& counter, Cost time, double value) {
  if (counter.count++ == 0) counter.minimum = counter.maximum = value;
  counter.last = value;
  counter.last_time = time;
  counter.minimum = std::min(counter.minimum, value);
  counter.maximum = std::max(counter.maximum, value);
  counter.sum += value;
}

void Aggregator::enter(ThreadId thread, Cost /*time*/, FunctionId function,
                       const Detail& /*detail*/) {
  add_step(thread, function, Step::kEnter);
}

void Aggregator::leave(ThreadId thread, Cost time, FunctionId /*function*/, Cost start,
                       Ending ending) {
  add_step(thread, static_cast<std::uint32_t>(ending), time - start);
}

void Aggregator::mark(ThreadId thread, Cost /*time*/, std::string_view name) {
  ++entry_named(points_[thread].marks, name);
}

void Aggregator::counter(ThreadId thread, Cost time, std::string_view name, double value) {
  Counter& counter = entry_named(points_[thread].counters, name);
  if (counter.count == 0) counter.name = name;
  add_value(counter, time, value);
}

inline void Aggregator::add_step(ThreadId thread, std::uint32_t subject, Cost duration) {
  Step& step = filling_.emplace_back();
  step.thread = thread;
  step.subject = subject;
  step.duration = duration;
  if (filling_.size() == kBatchSteps) hand_over();
}

void Aggregator::hand_over() {
  if (summed_.valid()) summed_.get();
  filling_.swap(summing_);
  filling_.clear();
  summed_ = std::async([this] { sum_steps(summing_); });
}

void Aggregator::sum_steps(const std::vector<Step>& steps) {
  returned_.resize(steps.size());
  std::size_t returns = 0;
  for (const Step& step : steps) {
    if (step.thread >= trees_.size()) trees_.resize(step.thread + 1);
    Tree& tree = trees_[step.thread];
    if (step.duration == Step::kEnter) {
      descend(tree, step.subject);
      continue;
    }
    Path& path = tree.paths[tree.current];
    tree.current = path.parent;
    path.total += step.duration;
    const auto ending = static_cast<Ending>(step.subject);
    if (ending == Ending::unfinished) ++path.open_calls;
    if (ending == Ending::returned) returned_[returns++] = {path.series, step.duration};
  }
  latencies_.add(std::span(returned_).first(returns));
}

inline void Aggregator::descend(Tree& tree, FunctionId function) {
  const NodeId parent = tree.current;
  NodeId child = 0;  // The first path is nobody's child.
  if (parent != kNoParent) {
    const Path& path = tree.paths[parent];
    for (std::size_t at = 0; at < Path::kNearChildren; ++at) {
      child |= path.near_functions[at] == function ? path.near_children[at] : 0;
    }
  }
  if (child == 0) child = tree.index.child(tree.paths, parent, function);
  tree.current = child;
  Path& path = tree.paths[child];
  for (const NodeId next : path.near_children) __builtin_prefetch(&tree.paths[next]);
  if (path.calls++ > 0) return;

  const auto [series, added] = tree.series.try_emplace(function);
  if (added) series->second = latencies_.add_series();
  path.series = series->second;
  if (parent == kNoParent) return;
  Path& caller = tree.paths[parent];
  const auto free = std::ranges::find(caller.near_children, 0) - caller.near_children.begin();
  if (free == Path::kNearChildren) return;
  caller.near_functions[free] = function;
  caller.near_children[free] = child;
}

void Aggregator::move_into(std::vector<Thread>& threads) && {
  if (summed_.valid()) summed_.get();
  sum_steps(filling_);
  std::vector<Latency> latencies = std::move(latencies_).finish();
  for (std::size_t id = 0; id < trees_.size(); ++id) {
    Tree tree = std::move(trees_[id]);
    tree.index = {};
    Thread& thread = threads[id];
    thread.nodes.reserve(tree.paths.size());
    for (const Path& path : tree.paths) {
      thread.nodes.push_back({path.parent, path.function, path.calls, path.open_calls, path.total});
      if (path.parent != kNoParent) thread.nodes[path.parent].self -= path.total;
      if (tree.series.erase(path.function) > 0) {
        thread.functions.push_back({path.function, 0, std::move(latencies[path.series])});
      }
    }
  }
  for (const auto& [id, points] : points_) {
    for (const auto& [name, count] : points.marks) threads[id].marks.push_back({name, count});
    for (const auto& [name, counter] : points.counters) threads[id].counters.push_back(counter);
  }
}

}  // namespace stint
