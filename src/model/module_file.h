#pragma once

#include <cstdint>
#include <string>

namespace stint {

// An executable or library as it was when the program loaded it.
struct ModuleFile {
  std::string path;
  std::string build_id;  // Raw bytes; may be empty.
  // These identify a file that has no build id. Both are 0 if unknown.
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  bool operator==(const ModuleFile&) const = default;
};

}  // namespace stint
