#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace stint {

// Hands out zeroed items that never move, from slabs of growing size.
template <typename Item>
class SlabPool {
 public:
  Item* take() {
    ++taken_;
    if (!spare_.empty()) {
      Item* item = spare_.back();
      spare_.pop_back();
      return &(*item = {});
    }
    if (slabs_.empty() || slabs_.back().size() == slabs_.back().capacity())
      slabs_.emplace_back().reserve(std::clamp(taken_, kSmallestSlab, kLargestSlab));
    return &slabs_.back().emplace_back();
  }

  void give_back(Item* item) {
    --taken_;
    spare_.push_back(item);
  }

  std::size_t taken() const { return taken_; }

 private:
  static constexpr std::size_t kSmallestSlab = 16;
  static constexpr std::size_t kLargestSlab = 8192;

  std::vector<std::vector<Item>> slabs_;
  std::vector<Item*> spare_;
  std::size_t taken_ = 0;
};

}  // namespace stint
