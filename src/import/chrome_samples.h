#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace stint {

// The "samples" and "stackFrames" tables of Chrome JSON, which may come in either order.
class ChromeSamples {
 public:
  void add_frame(std::string_view id, std::string_view name, std::string_view parent);
  void add_sample(std::size_t lane, std::string_view frame, std::uint32_t weight);

  std::uint64_t count() const { return count_; }

  // Adds functions and warnings to `profile`, and returns the call tree of each lane with samples.
  std::map<std::size_t, std::vector<Node>> build(Profile& profile) const;

 private:
  struct Frame {
    std::string name;
    std::string parent;
  };

  absl::flat_hash_map<std::string, Frame> frames_;
  std::map<std::size_t, std::map<std::string, Cost>> weights_;  // By lane and frame.
  std::uint64_t count_ = 0;
};

}  // namespace stint
