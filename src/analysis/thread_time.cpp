#include "analysis/thread_time.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace stint {

void add_own_time(Node& to, const Node& from) {
  to.self += from.self;
  to.overhead += from.overhead;
  to.estimated += from.estimated;
  to.samples += from.samples;
  for (std::size_t kind = 0; kind < kWaitKinds; ++kind) to.waiting[kind] += from.waiting[kind];
}

Cost time_of(const Thread& thread) {
  Cost time = 0;
  for (const Node& node : thread.nodes) time += node.self;
  return time;
}

std::vector<const Thread*> longest_first(Threads threads) {
  using Timed = std::pair<Cost, const Thread*>;
  std::vector<Timed> timed;
  for (const Thread* thread : threads) timed.emplace_back(time_of(*thread), thread);
  std::ranges::stable_sort(timed, std::greater(), &Timed::first);
  std::vector<const Thread*> ranked(timed.size());
  std::ranges::transform(timed, ranked.begin(), &Timed::second);
  return ranked;
}

}  // namespace stint
