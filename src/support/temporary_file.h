#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "support/descriptor.h"

namespace stint {

// TMPDIR, unless that is unset or empty.
std::filesystem::path temporary_folder();

// Bytes set aside in a file that has no name, so that nothing outlives the process.
class TemporaryFile {
 public:
  // An empty folder means TMPDIR.
  explicit TemporaryFile(std::string folder = {}) : folder_(std::move(folder)) {}

  void append(std::string_view bytes);
  // Fills `target` from `offset`. The range must have been appended.
  void read(std::uint64_t offset, std::span<char> target) const;
  std::uint64_t size() const { return size_; }

 private:
  std::string folder_;
  Descriptor file_;  // Opened by the first append.
  std::uint64_t size_ = 0;
};

}  // namespace stint
