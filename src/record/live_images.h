// The raw files of a session, watched while their programs run.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <utility>

namespace stint {

class LiveImages {
 public:
  explicit LiveImages(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool has_reached_exit(pid_t pid) const;
  bool any_running_except(pid_t pid);

 private:
  std::filesystem::path folder_;
  std::optional<std::chrono::steady_clock::time_point> last_seen_mapped_;
};

}  // namespace stint
