#include "report/call_chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/cpp_names.h"

namespace stint {

std::string call_chain(const Profile& profile, std::span<const FunctionId> outermost_first,
                       bool cut) {
  constexpr std::size_t kNameWidth = 40;
  const auto shown = outermost_first.last(std::min(outermost_first.size(), kFramesInChain));
  std::vector<std::string> names(cut || shown.size() < outermost_first.size() ? 1 : 0, "…");
  for (const FunctionId id : shown) {
    names.push_back(shorten_name(profile.functions[id].name, kNameWidth));
  }
  return fmt::to_string(fmt::join(names, " › "));
}

}  // namespace stint
