#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stint {

// The branches that are drawn before the names of a tree. To leave room for the names, a deep tree
// does not indent a chain of only children, and past a limit a row just states its depth.
class TreeGuides {
 public:
  // `depths` are those of the rows, in depth-first order.
  explicit TreeGuides(std::span<const std::uint32_t> depths);

  // Valid until the next call.
  std::string_view of(std::size_t row);

 private:
  struct Place {
    std::uint32_t depth = 0;
    std::uint32_t indent = 0;
    std::uint32_t outer = 0;  // The row that holds the indent before this row's.
    bool first = true;        // Among its siblings.
    bool last = true;
  };

  bool is_link(const Place& place) const { return compact_ && place.first && place.last; }

  std::vector<Place> places_;
  bool compact_ = false;
  std::string guide_;
};

}  // namespace stint
