// The raw files of a session, watched while their programs run.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <vector>

#include "record/chore.h"
#include "store/new_images.h"

namespace stint {

// Tells when one process has reached its exit, where it may be waiting.
class ExitWatch {
 public:
  ExitWatch(const std::filesystem::path& folder, pid_t pid) : new_images_(folder), pid_(pid) {}

  bool has_reached_exit();

 private:
  NewImages new_images_;
  pid_t pid_;
  Chore search_{50, {}, std::chrono::milliseconds(100)};
  std::vector<std::filesystem::path> own_;
};

class LiveImages {
 public:
  explicit LiveImages(const std::filesystem::path& folder) : new_images_(folder) {}

  bool any_running_except(pid_t pid);

 private:
  bool find_new();

  NewImages new_images_;
  std::vector<std::filesystem::path> unsettled_;  // All but those that are known to be over.
  std::optional<std::chrono::steady_clock::time_point> last_seen_mapped_;
};

}  // namespace stint
