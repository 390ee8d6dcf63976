#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/descriptor.h"

namespace stint {

// Bytes set aside in a file under TMPDIR that has no name, so that nothing outlives the process.
class TemporaryFile {
 public:
  void append(std::string_view bytes);
  // Fills `target` from `offset`. The range must have been appended.
  void read(std::uint64_t offset, std::span<char> target) const;
  std::uint64_t size() const { return size_; }

 private:
  Descriptor file_;  // Opened by the first append.
  std::uint64_t size_ = 0;
};

}  // namespace stint
