#include "support/text.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

namespace stint {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code = -1;  // Negative for one invalid byte.
};

Character take_character(std::string_view& text) {
  Character character;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &character.code);
  character.bytes = text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
  text.remove_prefix(character.bytes.size());
  return character;
}

struct Glyph {
  std::string text;
  std::size_t width = 0;
};

// Empty if the character can stand for itself.
std::string escape_for(const Character& character) {
  if (character.code == '\n') return "\\n";
  if (character.code == '\t') return "\\t";
  if (character.code < ' ' || character.code == 0x7f) {
    return fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes[0]));
  }
  switch (utf8proc_category(character.code)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:  // Includes the marks that reverse the direction of text.
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return fmt::format("\\u{:04x}", character.code);
    default:
      return {};
  }
}

Glyph take_glyph(std::string_view& text) {
  const Character character = take_character(text);
  if (const std::string escape = escape_for(character); !escape.empty()) {
    return {escape, escape.size()};
  }
  return {std::string(character.bytes),
          static_cast<std::size_t>(utf8proc_charwidth(character.code))};
}

// Removes and returns the longest start of `text` that fills at most `width` columns.
std::string_view take_columns(std::string_view& text, std::size_t width) {
  const std::string_view whole = text;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::size_t needed = take_glyph(rest).width;
    if (needed > width) break;
    width -= needed;
  }
  return whole.substr(0, whole.size() - text.size());
}

std::string in_largest_unit(double value, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  const double size = std::abs(value);
  const bool whole = size >= 99.95 || (unit == 0 && size == std::floor(size));
  const int fraction_digits = size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, whole ? 0 : fraction_digits, units[unit]);
}

}  // namespace

bool is_printable_ascii(std::string_view text) {
  // Eight bytes at a time: names are long, and every one that is written passes through here.
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::uint64_t high_bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    high_bits |= word | (word - kOnes * ' ') | (word + kOnes);
  }
  return (high_bits & kOnes * 0x80) == 0 &&
         std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::string valid_utf8(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const Character character = take_character(text);
    valid += character.code < 0 ? kReplacement : character.bytes;
  }
  return valid;
}

std::string printable(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  std::string shown;
  while (!text.empty()) shown += take_glyph(text).text;
  return shown;
}

std::size_t display_width(std::string_view text) {
  if (is_printable_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    // A name or a figure seldom has more than one sign that needs looking up.
    const bool is_plain = text.front() >= ' ' && text.front() <= '~';
    width += is_plain ? 1 : take_glyph(text).width;
    if (is_plain) text.remove_prefix(1);
  }
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  const std::size_t whole = display_width(text);
  if (whole <= width) return printable(text);
  if (width == 0) return {};
  const std::string_view head = take_columns(text, width / 2);
  const std::size_t tail_width = width - 1 - display_width(head);
  take_columns(text, whole - width);
  if (!text.empty()) take_glyph(text);
  return printable(head) + "…" + printable(take_columns(text, tail_width));
}

std::string cut_off(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return printable(text);
  return width == 0 ? "" : printable(take_columns(text, width - 1)) + "…";
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (const absl::string_view piece : absl::StrSplit(std::string(text), ' ')) {
    const std::string word = shorten({piece.data(), piece.size()}, width);
    if (lines.back().empty()) {
      lines.back() = word;
    } else if (display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return lines;
}

std::string csv_field(std::string_view text) {
  std::string field;
  if (is_printable_ascii(text)) field = std::exchange(text, {});
  while (!text.empty()) {
    // Quotes can hold a line break, but other control characters would reach a terminal.
    const Character character = take_character(text);
    if (character.code < 0) {
      field += kReplacement;
    } else if (character.code != '\n' &&
               utf8proc_category(character.code) == UTF8PROC_CATEGORY_CC) {
      field += escape_for(character);
    } else {
      field += character.bytes;
    }
  }
  const std::size_t first = field.find_first_not_of(" \n");
  if (first != std::string::npos && std::string_view("=+-@").find(field[first]) < 4) {
    field.insert(0, 1, '\'');
  }
  const auto needs_quotes = [](char byte) {
    return byte == '"' || byte == ',' || byte == ';' || byte == '\n';
  };
  if (std::ranges::none_of(field, needs_quotes)) return field;
  std::string quoted = "\"";
  for (const char byte : field) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~#!$@";
  std::string escaped;
  for (const char byte : printable(text)) {
    if (kMarkup.find(byte) != std::string_view::npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string readable_duration(double nanoseconds) {
  return in_largest_unit(nanoseconds, 1000, std::array{"ns", "µs", "ms", "s"});
}

std::string readable_bytes(double bytes) {
  return in_largest_unit(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string readable_count(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", readable_count(count), noun, count == 1 ? "" : plural);
}

}  // namespace stint
