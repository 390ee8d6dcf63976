#include "import/json_repair.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kUnitEscapeBytes = 6;

// The UTF-16 code unit that a text starts with, as \uXXXX.
std::optional<std::uint16_t> escaped_unit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < kUnitEscapeBytes) return std::nullopt;
  std::uint16_t unit = 0;
  const char* const end = text.data() + kUnitEscapeBytes;
  if (std::from_chars(&text[2], end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

// Copies or replaces the escape that `text` starts with, and returns its length.
std::size_t repair_escape(std::string_view text, std::string& out) {
  constexpr unsigned kSurrogateMask = 0xfc00;
  constexpr unsigned kHigh = 0xd800;
  constexpr unsigned kLow = 0xdc00;
  std::size_t size = 2;
  if (const auto unit = escaped_unit(text)) {
    size = kUnitEscapeBytes;
    const unsigned kind = *unit & kSurrogateMask;
    if (kind == kHigh && (escaped_unit(text.substr(size)).value_or(0) & kSurrogateMask) == kLow) {
      size += kUnitEscapeBytes;
    } else if (kind == kHigh || kind == kLow) {
      out += "\\ufffd";
      return size;
    }
  } else if (text.substr(1, 1).find_first_of("\"\\/bfnrt") != 0) {
    out += "\\\\";
    return 1;
  }
  out += text.substr(0, size);
  return size;
}

}  // namespace

std::string repair_json_strings(std::string_view json) {
  const std::string text = valid_utf8(json);
  std::string out;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size();) {
    if (in_string && text[at] == '\\') {
      at += repair_escape(std::string_view(text).substr(at), out);
      continue;
    }
    const auto byte = static_cast<unsigned char>(text[at++]);
    if (byte == '"') in_string = !in_string;
    if (in_string && byte < ' ') {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += static_cast<char>(byte);
    }
  }
  return out;
}

}  // namespace stint
