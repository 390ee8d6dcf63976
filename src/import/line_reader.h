#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "import/byte_stream.h"

namespace stint {

// Removes white space, carriage returns included, from both ends.
inline std::string_view trim_blanks(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string_view without_byte_order_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Splits the first line off a text.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

class LineReader {
 public:
  explicit LineReader(ByteStream& bytes) : bytes_(bytes) {}

  // The next line without its line feed. It is valid until a call of next() that must refill.
  std::optional<std::string_view> next() {
    if (lines_.empty() && !refill()) return std::nullopt;
    ++number_;
    return take_line(lines_);
  }

  bool must_refill() const { return lines_.empty(); }

  // Whether the latest line ends the file with a digit, so that its number may have lost others.
  bool ends_in_digit() const { return ends_in_digit_; }

  // Of the latest line, from 1.
  std::uint64_t number() const { return number_; }

 private:
  bool refill();

  ByteStream& bytes_;
  std::string_view lines_;  // Whole lines, already consumed from the stream.
  std::uint64_t number_ = 0;
  bool ends_in_digit_ = false;
};

// The start of a text, long enough to hold its first lines whole, for telling its format.
// Empty for binary content.
std::string_view peek_lines(ByteStream& bytes);

}  // namespace stint
