#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/profile.h"

namespace stint {

// From well-mixed digests to nodes. A search reads one cache line, which can be fetched ahead;
// Abseil's tables read a second that depends on the first.
class DigestTable {
 public:
  void prefetch(std::uint32_t digest) const { __builtin_prefetch(&slots_[digest & mask()]); }
  // kNoParent if it has none.
  NodeId find(std::uint32_t digest) const { return slots_[place_of(digest)].node; }

  // The digest must be new.
  void add(std::uint32_t digest, NodeId node) {
    if (++size_ * 2 > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
        if (old.node != kNoParent) slots_[place_of(old.digest)] = old;
      }
    }
    slots_[place_of(digest)] = {digest, node};
  }

 private:
  struct Slot {
    std::uint32_t digest = 0;
    NodeId node = kNoParent;
  };

  std::size_t mask() const { return slots_.size() - 1; }
  std::size_t place_of(std::uint32_t digest) const {
    std::size_t place = digest & mask();
    while (slots_[place].digest != digest && slots_[place].node != kNoParent)
      place = (place + 1) & mask();
    return place;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::size_t size_ = 0;
};

}  // namespace stint
