// Follows the raw files of a session as its programs start and end.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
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

// What the runtime names a file after: its process id, and the time at which it started.
std::optional<std::pair<int, std::uint64_t>> pid_and_start_of(const std::filesystem::path& image);

// An `Image`, made from its path, for each file that is not known to have ended.
template <typename Image>
class RunningImages {
 public:
  explicit RunningImages(std::filesystem::path folder) : new_images_(std::move(folder)) {}

  void find_new() {
    for (const std::filesystem::path& path : new_images_.take()) images_.emplace_back(path, path);
  }

  // Calls `look(image, is_over)` for each. One that is over gets this last look, at its final
  // state.
  void look_at_each(auto look) {
    images_.remove_if([&](auto& entry) {
      const bool is_over = has_ended(entry.first);
      look(entry.second, is_over);
      return is_over;
    });
  }

  auto begin() { return images_.begin(); }
  auto end() { return images_.end(); }

 private:
  NewImages new_images_;
  std::list<std::pair<std::filesystem::path, Image>> images_;
};

}  // namespace stint
