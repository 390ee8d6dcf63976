#include "import/line_reader.h"

#include "model/batch_size.h"
#include "support/error.h"

namespace stint {
namespace {

constexpr std::size_t kLongestLine = std::size_t{64} << 20;

// At least `wanted` bytes, extended to the end of a line. Empty if that line is too long.
std::optional<std::string_view> peek_whole_lines(ByteStream& bytes, std::size_t wanted) {
  for (std::size_t size = wanted;; size *= 2) {
    const std::string_view text = bytes.peek(size);
    if (text.size() < size) return text;
    const std::size_t last = text.rfind('\n');
    if (last != std::string_view::npos) return text.substr(0, last + 1);
    if (text.size() > kLongestLine) return std::nullopt;
    size = std::min(text.size(), kLongestLine / 2 + 1);
  }
}

}  // namespace

bool LineReader::refill() {
  const auto lines = peek_whole_lines(bytes_, 1);
  if (!lines) throw Error("{}: line {}: it is over 64 MiB long", bytes_.name(), number_ + 1);
  lines_ = *lines;
  if (const std::size_t last = lines_.rfind('\n'); last != std::string_view::npos) {
    lines_ = lines_.substr(0, last + 1);
  }
  if (number_ == 0 && trim_blanks(lines_.substr(0, lines_.find('\n'))).find('\r') != lines_.npos) {
    throw Error(
        "{}: line 1: its lines end in a carriage return alone; convert them with: tr '\\r' '\\n'",
        bytes_.name());
  }
  bytes_.consume(lines_.size());
  // Where decoding broke off, the last number may have lost digits.
  if (!lines_.ends_with('\n') && !bytes_.damage().empty()) lines_ = {};
  if (lines_.empty()) return false;
  ends_in_digit_ = lines_.back() >= '0' && lines_.back() <= '9';
  return true;
}

std::string_view peek_lines(ByteStream& bytes) {
  constexpr std::size_t kSample = batch_size(64 << 10);
  std::string_view start = bytes.peek(kSample).substr(0, kSample);
  const std::string_view first_line = trim_blanks(take_line(start));
  if (first_line.find('\0') != std::string_view::npos) return {};
  return peek_whole_lines(bytes, kSample).value_or("");
}

}  // namespace stint
