// Follows the raw files of a session as its programs start and end.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace stint {

class NewImages {
 public:
  explicit NewImages(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The files that no earlier call gave, in no order. Some may not have their header yet.
  std::vector<std::filesystem::path> take();

 private:
  std::filesystem::path folder_;
  absl::flat_hash_set<std::string> seen_;
};

// Whether a process has the file mapped: its own, or a child that has no file of its own yet.
bool is_in_use(const std::filesystem::path& image);

// Whether the file was written, and will not change again.
bool has_ended(const std::filesystem::path& image);

}  // namespace stint
