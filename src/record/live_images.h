// The raw files of a session, watched while their programs run.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <utility>

namespace stint {

class LiveImages {
 public:
  explicit LiveImages(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool has_reached_exit(pid_t pid) const;
  bool any_running_except(pid_t pid) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace stint
