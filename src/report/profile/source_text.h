#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/warnings.h"

namespace stint {

// The source files that a profile names, as far as this machine has them.
class SourceText {
 public:
  // Files that changed after `recorded`, in seconds since 1970, are counted in `warnings`.
  SourceText(std::int64_t recorded, std::vector<Warning>& warnings)
      : recorded_(recorded), warnings_(warnings) {}

  // Without its indentation. Empty if it cannot be read, or may no longer be what was compiled.
  std::string line(std::string_view file, std::uint32_t number);

 private:
  std::vector<std::string> read(const std::string& file);

  std::int64_t recorded_;
  std::vector<Warning>& warnings_;
  std::map<std::string, std::vector<std::string>, std::less<>> files_;
};

}  // namespace stint
