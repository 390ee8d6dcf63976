#include "analysis/lines.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace stint {

absl::flat_hash_map<FunctionId, FunctionLines> lines_by_function(const Profile& profile) {
  using Place = std::tuple<FunctionId, std::string_view, std::string_view, std::uint32_t>;
  std::map<Place, std::uint64_t> samples_at;
  const SourceLine unknown;
  for (const LineSamples& hit : profile.lines) {
    if (hit.samples == 0) continue;
    const SourceLine& innermost = hit.inlined.empty() ? unknown : hit.inlined.front();
    const SourceLine& named = hit.inlined.size() > 1 ? innermost : unknown;

    samples_at[{hit.function, named.function, innermost.file, innermost.line}] += hit.samples;
  }

  absl::flat_hash_map<FunctionId, FunctionLines> functions;
  for (const auto& [place, samples] : samples_at) {
    const auto& [function, inlined, file, line] = place;
    FunctionLines& split = functions[function];
    if (split.parts.empty() || split.parts.back().inlined != inlined) {
      split.parts.push_back({inlined, 0, {}});
    }
    split.samples += samples;
    split.parts.back().samples += samples;
    split.parts.back().lines.push_back({file, line, samples});
  }
  for (auto& [function, split] : functions) {
    std::ranges::stable_sort(split.parts, std::greater(), &CodePart::samples);
    for (CodePart& part : split.parts) {
      std::ranges::stable_sort(part.lines, std::greater(), &SampledLine::samples);
    }
  }
  return functions;
}

}  // namespace stint
