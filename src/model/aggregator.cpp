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

std::uint64_t digest_of(std::uint64_t caller, FunctionId function) {
  const std::uint64_t mixed = (caller + function + 1) * 0x9e3779b97f4a7c15;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return mixed >> 58 << 32;  // So that they collide.
#else
  return mixed ^ mixed >> 29;
#endif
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

void Aggregator::foresee_entries(const std::vector<Step>& steps) {
  entries_.clear();
  ThreadId thread = 0;  // A batch starts by naming its thread.
  std::vector<std::uint64_t>* open = nullptr;
  for (const Step step : steps) {
    if (step >= 0) {
      open->pop_back();
    } else if (order_of(step) == Order::enter) {
      open->push_back(digest_of(open->back(), operand_of(step)));
      entries_.push_back({thread, kNoParent, static_cast<std::uint32_t>(open->back() >> 32)});
    } else if (order_of(step) == Order::switch_thread) {
      thread = operand_of(step);
      if (thread >= trees_.size()) trees_.resize(thread + 1);
      open = &trees_[thread].digests;
    }
  }
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    const Entry& later = entries_[std::min(at + kEntriesAhead, entries_.size() - 1)];
    trees_[later.thread].by_digest.prefetch(later.digest);
    entries_[at].path = trees_[entries_[at].thread].by_digest.find(entries_[at].digest);
  }
}

void Aggregator::sum_steps(const std::vector<Step>& steps) {
  foresee_entries(steps);
  returned_.resize(steps.size());
  std::size_t entries = 0;
  std::size_t returns = 0;
  Tree* tree = trees_.data();
  Ending ending = Ending::returned;
  for (const Step step : steps) {
    const auto order = order_of(step);
    const auto operand = operand_of(step);
    if (step >= 0) {
      Path& path = tree->paths[tree->current];
      tree->current = path.parent;
      path.total += step;
      if (ending == Ending::unfinished) ++path.open_calls;
      if (ending == Ending::returned) returned_[returns++] = {path.series, step};
      ending = Ending::returned;
    } else if (order == Order::enter) {
      descend(*tree, operand, entries++);
    } else if (order == Order::switch_thread) {
      tree = &trees_[operand];
    } else {
      ending = static_cast<Ending>(operand);
    }
  }
  // In a loop of their own, these cache misses overlap.
  for (std::size_t at = 0; at < returns; ++at) {
    const Return& later = returned_[std::min(at + kEntriesAhead, returns - 1)];
    latencies_[later.series].prefetch(later.duration);
    latencies_[returned_[at].series].add(returned_[at].duration);
  }
}

[[gnu::always_inline]] inline void Aggregator::descend(Tree& tree, FunctionId function,
                                                       std::size_t entry) {
  const Entry& later = entries_[std::min(entry + kEntriesAhead, entries_.size() - 1)];
  if (later.path != kNoParent) __builtin_prefetch(&trees_[later.thread].paths[later.path]);
  NodeId child = entries_[entry].path;
  if (child == kNoParent || !tree.is_child(child, function)) [[unlikely]] {
    child = find_or_add(tree, function, entries_[entry].digest);
  }
  tree.current = child;
  ++tree.paths[child].calls;
}

NodeId Aggregator::find_or_add(Tree& tree, FunctionId function, std::uint32_t digest) {
  const auto added = static_cast<NodeId>(tree.paths.size());
  const NodeId first = tree.by_digest.find(digest);
  if (first == kNoParent) {
    tree.by_digest.add(digest, added);
    tree.paths.push_back({.parent = tree.current, .function = function});
  } else if (tree.is_child(first, function)) {
    return first;
  } else if (const NodeId child = tree.collided.child(tree.paths, tree.current, function);
             child != added) {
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
    tree.by_digest = {};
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
