#include "store/raw_spinning.h"

#include <numeric>
#include <vector>

#include "model/libraries.h"

namespace stint {

void count_spinning_as_waiting(Profile& profile) {
  if (profile.clock != Clock::wall ||
      std::ranges::none_of(profile.functions, is_in_openmp_runtime)) {
    return;
  }
  for (Thread& thread : profile.threads) {
    std::vector<bool> spins;
    for (Node& node : thread.nodes) {
      const Function& function = profile.functions[node.function];
      const bool caller_spins = node.parent != kNoParent && spins[node.parent];
      spins.push_back(is_in_openmp_runtime(function) ||
                      (caller_spins && is_in_c_library(function)));
      if (!spins.back()) continue;
      node.waiting[static_cast<std::size_t>(WaitKind::lock)] +=
          node.self - std::reduce(node.waiting.begin(), node.waiting.end());
    }
  }
}

}  // namespace stint
