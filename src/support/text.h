// Names come from programs and files and may hold any bytes. These keep them text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stint {

bool is_printable_ascii(std::string_view text);

// With U+FFFD for each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

// Safe for a terminal: control characters and invalid bytes become \n, \x1b, \u202e and the like.
std::string printable(std::string_view text);

// The terminal columns that printable(text) fills.
std::size_t display_width(std::string_view text);

// printable(text) in at most `width` columns, with an ellipsis in place of its middle.
std::string shorten(std::string_view text, std::size_t width);

// The same, with the ellipsis in place of its end.
std::string cut_off(std::string_view text, std::size_t width);

// printable(text) in lines of at most `width` columns, broken at spaces. There is at least one.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

// One field of RFC 4180 that a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

// printable(text) with all that Markdown could take for markup escaped.
std::string markdown_text(std::string_view text);

// Three significant digits: "812 ns", "1.50 ms", "12.3 s".
std::string readable_duration(double nanoseconds);

// Three significant digits: "812 B", "1.50 KiB".
std::string readable_bytes(double bytes);

// Every digit: "1,234,567".
std::string readable_count(std::uint64_t count);

// "1 thread", "1,200 threads", "2 processes".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace stint
