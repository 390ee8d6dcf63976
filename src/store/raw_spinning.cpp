#include "store/raw_spinning.h"

#include <vector>

#include "model/libraries.h"

namespace stint {

void count_spinning_as_waiting(Profile& profile, const std::set<FunctionId>& wait_loops) {
  if (profile.clock != Clock::wall || wait_loops.empty()) return;
  for (Thread& thread : profile.threads) {
    std::vector<bool> spins;
    for (Node& node : thread.nodes) {
      const Function& function = profile.functions[node.function];
      // A loop also calls the system, and helpers that read a clock or look for tasks.
      const bool serves_loop =
          node.parent != kNoParent &&
          (is_in_openmp_runtime(function) ? wait_loops.contains(thread.nodes[node.parent].function)
                                          : spins[node.parent] && is_in_c_library(function));
      spins.push_back(serves_loop || wait_loops.contains(node.function));
      if (!spins.back()) continue;
      node.waiting[static_cast<std::size_t>(WaitKind::lock)] += running_of(node);
    }
  }
}

}  // namespace stint
