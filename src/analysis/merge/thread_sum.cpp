#include "analysis/merge/thread_sum.h"

#include <algorithm>
#include <array>

#include "analysis/annotations.h"
#include "analysis/thread_time.h"

namespace stint {

void ThreadSum::add(const Thread& thread) {
  if (std::exchange(empty_, false)) {
    sum_.process = thread.process;
    sum_.id = thread.id;
    sum_.name = thread.name;
    sum_.merged = 0;
    sum_.start = thread.start;
  }
  sum_.merged += thread.merged;
  sum_.start = std::min(sum_.start, thread.start);
  sum_.end = std::max(sum_.end, thread.end);
  sum_.sample_period = std::max(sum_.sample_period, thread.sample_period);
  add_nodes(thread);
  for (const FunctionCalls& calls : thread.functions) {
    const auto [place, added] = functions_.try_emplace(calls.function, functions_.size());
    if (added) sum_.functions.emplace_back().function = calls.function;
    sum_.functions[place->second].untimed += calls.untimed;
    sum_.functions[place->second].latency.add(calls.latency);
  }
  const std::array<const Thread*, 2> both = {&sum_, &thread};
  if (!thread.marks.empty()) sum_.marks = sum_marks(both);
  if (!thread.counters.empty()) sum_.counters = sum_counters(both);
}

void ThreadSum::add_nodes(const Thread& thread) {
  std::vector<NodeId> places;
  places.reserve(thread.nodes.size());
  for (const Node& node : thread.nodes) {
    const NodeId parent = node.parent == kNoParent ? kNoParent : places[node.parent];
    places.push_back(paths_.child(sum_.nodes, parent, node.function));
    Node& sum = sum_.nodes[places.back()];
    sum.calls += node.calls;
    sum.open_calls += node.open_calls;
    add_own_time(sum, node);
  }
}

}  // namespace stint
