// One description of a table, behind text, Markdown, CSV and JSON.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "report/table/terminal.h"
#include "support/json_writer.h"
#include "support/output_file.h"

namespace stint {

// How far a figure can be trusted. People see a sign before it.
enum class Quality : std::uint8_t {
  exact,
  estimate,
  below,       // A bound on an estimate that no sample supports.
  drowned,     // Smaller than the overhead that was taken off it.
  timed_only,  // A statistic of those calls that were timed.
  at_least,    // Part of an unknown whole, and so null for programs.
};

struct Sign {
  std::string_view symbol;
  std::string_view meaning;
};

const Sign& sign_of(Quality quality);

// Holds raw text and raw numbers. The writers shorten, escape and round.
struct Cell {
  using Value = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double,
                             std::string_view, std::string>;

  Value value = {};  // Unknown by default.
  Quality quality = Quality::exact;
  std::string_view guide = {};     // Printable text before a name, such as the branches of a tree.
  const void* identity = nullptr;  // Of what a name stands for. Look-alikes are numbered apart.
  double shaded = 0;               // The part of a bar's value that was waiting.

  bool known() const { return !std::holds_alternative<std::monostate>(value); }
  double number() const;  // 0 unless it is a number.
};

// Unknown if the text is empty, or the number 0.
inline Cell unless_empty(std::string_view text) { return text.empty() ? Cell{} : Cell{text}; }
inline Cell unless_zero(std::uint64_t number) { return number == 0 ? Cell{} : Cell{number}; }

// How people see a column. Programs get the plain value.
enum class Format : std::uint8_t {
  label,       // Text that is never shortened.
  text,        // Shortened to fit.
  prose,       // Cut off where the room ends.
  name,        // Shortened to fit, as a C++ name.
  number,      // 1,234,567 or 0.25
  identifier,  // 1234567
  duration,    // From nanoseconds.
  bytes,
  percent,  // From 0 to 100.
  margin,   // A percentage of uncertainty; blank if unknown.
  bar,      // In proportion to the column's largest value.
};

struct Column {
  std::string key;  // For programs, and for choosing columns. If empty, only people see it.
  std::string heading;
  Format format = Format::number;
  std::function<Cell(std::size_t row)> cell;
  bool shown = true;   // Whether people see it unless they choose columns.
  int expendable = 0;  // A narrow terminal drops the highest first, and never 0.
};

struct Table {
  std::vector<Column> columns;
  std::size_t rows = 0;
  std::function<bool(std::size_t row)> is_strong = {};     // Rows that stand out.
  std::function<bool(std::size_t row)> starts_group = {};  // Rows after a blank line.

  // Returns how many rows it dropped.
  std::size_t keep_first(std::size_t limit);
  // Keeps just these, in this order. Throws Error for a key that the table does not have.
  void choose_columns(std::span<const std::string> keys);
};

// The signs that a table used, for write_legend().
struct Legend {
  std::set<Quality> qualities;
  bool shading = false;

  bool empty() const { return qualities.empty() && !shading; }
  void merge(Legend other) {
    qualities.merge(other.qualities);
    shading |= other.shading;
  }
};

Legend write_text(const Table& table, const Terminal& terminal, OutputFile& out);
void write_legend(const Legend& legend, const Terminal& terminal, OutputFile& out);
void write_markdown(const Table& table, OutputFile& out);

void write_csv(const Table& table, OutputFile& out);
// Its two parts, for several tables under one heading.
void write_csv_heading(const Table& table, OutputFile& out);
void write_csv_rows(const Table& table, OutputFile& out);
// An array with an object for each row.
void write_json(const Table& table, JsonWriter& json);
// The fields of one row, in an object that the caller has begun.
void write_json_fields(const Table& table, std::size_t row, JsonWriter& json);
void write_json(const Cell& cell, JsonWriter& json);

// A cell as people see it, in at most `width` columns if its format can be shortened.
std::string cell_text(const Cell& cell, Format format, std::size_t width = std::string::npos);

}  // namespace stint
