// Where a function's own samples fell, by inlined function and by source line.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace stint {

struct SampledLine {
  std::string_view file;  // Empty if unknown.
  std::uint32_t line = 0;
  std::uint64_t samples = 0;
};

// The function's own code, or all the copies of one function that were inlined into it.
struct CodePart {
  std::string_view inlined;  // Empty for its own code.
  std::uint64_t samples = 0;
  std::vector<SampledLine> lines;  // Most samples first.
};

struct FunctionLines {
  std::uint64_t samples = 0;
  std::vector<CodePart> parts;  // Most samples first.
};

// The result points into `profile`.
absl::flat_hash_map<FunctionId, FunctionLines> lines_by_function(const Profile& profile);

}  // namespace stint
