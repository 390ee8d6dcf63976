#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/temporary_file.h"

namespace stint {

// Sorts interleaved bytes into numbered lanes, in bounded memory: the excess goes to disk.
class Spool {
 public:
  void append(std::size_t lane, std::string_view bytes) {
    if (lane >= lanes_.size()) lanes_.resize(lane + 1);
    lanes_[lane].recent.append(bytes);
    held_ += bytes.size();
    if (held_ >= kMostHeld) spill();
  }

  // Passes a lane's bytes in order, in blocks that never split what one append() gave.
  void read(std::size_t lane, const std::function<void(std::string_view)>& receive) const;

 private:
  static constexpr std::size_t kMostHeld = std::size_t{4} << 20;

  struct Block {
    std::uint64_t offset;
    std::size_t size;
  };
  struct Lane {
    std::vector<Block> spilled;
    std::string recent;
  };

  void spill();

  std::vector<Lane> lanes_;
  std::size_t held_ = 0;
  TemporaryFile file_;
};

}  // namespace stint
