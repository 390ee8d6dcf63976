#include "analysis/annotations.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

namespace stint {
namespace {

void combine(Mark& sum, const Mark& mark) { sum.count += mark.count; }

void combine(Counter& sum, const Counter& counter) {
  sum.count += counter.count;
  sum.sum += counter.sum;
  sum.minimum = std::min(sum.minimum, counter.minimum);
  sum.maximum = std::max(sum.maximum, counter.maximum);
  if (counter.last_time < sum.last_time) return;
  sum.last = counter.last;
  sum.last_time = counter.last_time;
}

template <typename Annotation>
std::vector<Annotation> sum_by_name(Threads threads, std::vector<Annotation> Thread::*list) {
  std::map<std::string_view, Annotation> by_name;
  for (const Thread* thread : threads) {
    for (const Annotation& annotation : thread->*list) {
      const auto [place, added] = by_name.try_emplace(annotation.name, annotation);
      if (!added) combine(place->second, annotation);
    }
  }
  std::vector<Annotation> sums;
  sums.reserve(by_name.size());
  for (auto& [name, sum] : by_name) sums.push_back(std::move(sum));
  return sums;
}

}  // namespace

std::vector<OpenStack> open_stacks(Threads threads, std::size_t frames) {
  std::vector<OpenStack> stacks;
  std::map<std::pair<std::vector<FunctionId>, bool>, std::size_t> places;
  for (const Thread* thread : threads) {
    const std::vector<Node>& nodes = thread->nodes;
    std::vector<bool> open_beneath(nodes.size());
    for (auto id = static_cast<NodeId>(nodes.size()); id-- > 0;) {
      const bool open = open_beneath[id] || nodes[id].open_calls > 0;
      if (open && nodes[id].parent != kNoParent) open_beneath[nodes[id].parent] = true;
    }
    std::vector<NodeId> other_caller(nodes.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
      const NodeId parent = nodes[id].parent;
      const bool recurs = parent != kNoParent && nodes[parent].function == nodes[id].function;
      other_caller[id] = recurs ? other_caller[parent] : parent;
      if (nodes[id].open_calls == 0 || open_beneath[id]) continue;
      OpenStack stack;
      NodeId at = id;
      for (; at != kNoParent && stack.innermost.size() < frames; at = other_caller[at]) {
        stack.innermost.insert(stack.innermost.begin(), nodes[at].function);
      }
      stack.cut = at != kNoParent;
      const auto [place, added] = places.try_emplace({stack.innermost, stack.cut}, stacks.size());
      if (added) stacks.push_back(std::move(stack));
      stacks[place->second].count += nodes[id].open_calls;
    }
  }
  return stacks;
}

std::vector<Mark> sum_marks(Threads threads) { return sum_by_name(threads, &Thread::marks); }

std::vector<Counter> sum_counters(Threads threads) {
  return sum_by_name(threads, &Thread::counters);
}

}  // namespace stint
