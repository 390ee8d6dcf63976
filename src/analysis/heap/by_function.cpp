#include "analysis/heap/by_function.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

namespace stint {
namespace {

constexpr FunctionId kUnlisted = std::numeric_limits<FunctionId>::max();

// By frame.
std::vector<FunctionId> listed_functions_of(const Profile& profile, std::span<const FlatRow> flat) {
  using Name = std::pair<std::string_view, std::string_view>;
  absl::flat_hash_map<Name, std::vector<FunctionId>> namesakes;
  for (const FlatRow& row : flat) {
    const Function& function = profile.functions[row.function];
    namesakes[{function.name, function.module}].push_back(row.function);
  }

  std::vector<FunctionId> functions;
  for (const HeapFrame& frame : profile.heap->frames) {
    const auto found = namesakes.find({frame.function, frame.module});
    if (found == namesakes.end() || frame.kind == HeapFrame::Kind::inlined) {
      functions.push_back(kUnlisted);
      continue;
    }
    functions.push_back(*std::ranges::max_element(found->second, {}, [&](FunctionId id) {
      return profile.functions[id].file == frame.file;
    }));
  }
  return functions;
}

}  // namespace

std::vector<FunctionAllocations> allocations_by_function(const Profile& profile,
                                                         std::span<const FlatRow> flat) {
  if (!profile.heap) return {};
  const Heap& heap = *profile.heap;
  const std::vector<FunctionId> listed = listed_functions_of(profile, flat);
  std::vector<FunctionAllocations> functions(profile.functions.size());
  std::vector<const HeapSite*> counted_for(functions.size());
  for (const HeapSite& site : heap.sites) {
    bool is_innermost = true;
    for (StackId stack = site.stack; stack != kNoStack; stack = heap.stacks[stack].parent) {
      const FunctionId id = listed[heap.stacks[stack].frame];
      if (id == kUnlisted || std::exchange(counted_for[id], &site) == &site) continue;
      functions[id].total += site.amounts;
      if (std::exchange(is_innermost, false)) functions[id].self += site.amounts;
    }
  }
  return functions;
}

}  // namespace stint
