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
  add_step(thread, step_of(Order::enter, function));
}

void Aggregator::leave(ThreadId thread, Cost time, FunctionId /*function*/, Cost start,
                       Ending ending) {
  if (ending != Ending::returned) [[unlikely]] {
    add_step(thread, step_of(Order::set_ending, static_cast<std::uint32_t>(ending)));
  }
  add_step(thread, time - start);
  if (steps_.filling().size() < kBatchSteps) return;
  steps_.hand_over();
  filling_thread_ = kNoThread;
}

void Aggregator::mark(ThreadId thread, Cost /*time*/, std::string_view name) {
  ++entry_named(points_[thread].marks, name);
}

void Aggregator::counter(ThreadId thread, Cost time, std::string_view name, double value) {
  Counter& counter = entry_named(points_[thread].counters, name);
  if (counter.count == 0) counter.name = name;
  add_value(counter, time, value);
}

inline Aggregator::Step Aggregator::step_of(Order order, std::uint32_t operand) {
  return ~(static_cast<Step>(order) << 32 | operand);
}

[[gnu::always_inline]] inline void Aggregator::add_step(ThreadId thread, Step step) {
  if (thread != filling_thread_) {
    filling_thread_ = thread;
    steps_.filling().push_back(step_of(Order::switch_thread, thread));
  }
  steps_.filling().push_back(step);
}

void Aggregator::sum_steps(const std::vector<Step>& steps) {
  returned_.resize(steps.size());
  std::size_t returns = 0;
  Tree* tree = trees_.data();  // A batch starts by naming its thread.
  Ending ending = Ending::returned;
  for (const Step step : steps) {
    const auto order = static_cast<Order>(~step >> 32);
    const auto operand = static_cast<std::uint32_t>(~step);
    if (step >= 0) {
      Path& path = tree->paths[tree->current];
      tree->current = path.parent;
      path.total += step;
      if (ending == Ending::unfinished) ++path.open_calls;
      if (ending == Ending::returned) returned_[returns++] = {path.series, step};
      ending = Ending::returned;
    } else if (order == Order::enter) {
      descend(*tree, operand);
    } else if (order == Order::switch_thread) {
      if (operand >= trees_.size()) trees_.resize(operand + 1);
      tree = &trees_[operand];
    } else {
      ending = static_cast<Ending>(operand);
    }
  }
  // In a loop of their own, these cache misses overlap.
  for (const auto& [series, duration] : std::span(returned_).first(returns)) {
    latencies_[series].add(duration);
  }
}

[[gnu::always_inline]] inline void Aggregator::descend(Tree& tree, FunctionId function) {
  NodeId child = 0;  // The first path is nobody's child.
  if (tree.current != kNoParent) {
    const Path& caller = tree.paths[tree.current];
    for (std::size_t at = 0; at < Path::kNearChildren; ++at) {
      child |= caller.near_children[at] & -NodeId{caller.near_functions[at] == function};
    }
  }
  tree.current = child != 0 ? child : far_child(tree, function);
  Path& path = tree.paths[tree.current];
  for (const NodeId next : path.near_children) __builtin_prefetch(&tree.paths[next]);
  ++path.calls;
}

// Finds a child of the current path in the index, or adds it.
NodeId Aggregator::far_child(Tree& tree, FunctionId function) {
  const NodeId parent = tree.current;
  const auto added = static_cast<NodeId>(tree.paths.size());
  if (parent != kNoParent && tree.paths[parent].near_children.back() == 0) {
    Path& caller = tree.paths[parent];
    const auto free = std::ranges::find(caller.near_children, 0) - caller.near_children.begin();
    caller.near_functions[free] = function;
    caller.near_children[free] = added;
    tree.paths.push_back({.parent = parent, .function = function});
  } else if (const NodeId child = tree.index.child(tree.paths, parent, function); child != added) {
    return child;
  }
  const auto [series, is_new] = tree.series.try_emplace(function, latencies_.size());
  if (is_new) latencies_.emplace_back();
  tree.paths.back().series = series->second;
  return added;
}

void Aggregator::move_into(std::vector<Thread>& threads) && {
  steps_.finish();
  for (std::size_t id = 0; id < trees_.size(); ++id) {
    Tree tree = std::move(trees_[id]);
    tree.index = {};
    Thread& thread = threads[id];
    thread.nodes.reserve(tree.paths.size());
    for (const Path& path : tree.paths) {
      thread.nodes.push_back({path.parent, path.function, path.calls, path.open_calls, path.total});
      if (path.parent != kNoParent) thread.nodes[path.parent].self -= path.total;
      if (tree.series.erase(path.function) > 0) {
        thread.functions.push_back({path.function, 0, std::move(latencies_[path.series]).finish()});
      }
    }
  }
  for (const auto& [id, points] : points_) {
    for (const auto& [name, count] : points.marks) threads[id].marks.push_back({name, count});
    for (const auto& [name, counter] : points.counters) threads[id].counters.push_back(counter);
  }
}

}  // namespace stint
