#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace stint::runtime {

// Joins words and numbers into one of the runtime's own short paths, without allocating.
class PathBuilder {
 public:
  PathBuilder& operator<<(std::string_view text) {
    length_ =
        std::copy_n(text.data(), std::min(text.size(), room()), &text_[length_]) - text_.data();
    return *this;
  }
  PathBuilder& operator<<(std::uint64_t number) {
    char* const end = text_.data() + length_;
    length_ += std::to_chars(end, end + room(), number).ptr - end;
    return *this;
  }
  const char* c_str() const { return text_.data(); }

 private:
  std::size_t room() const { return text_.size() - 1 - length_; }

  std::array<char, 512> text_{};
  std::size_t length_ = 0;
};

}  // namespace stint::runtime
