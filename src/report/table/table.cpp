// Choosing columns, and the forms of a table that programs read.
#include "report/table/table.h"

#include <algorithm>
#include <type_traits>

#include "support/error.h"
#include "support/text.h"

namespace stint {
namespace {

template <typename Value>
constexpr bool kIsText = std::is_convertible_v<Value, std::string_view>;

void write_csv_cell(const Cell& cell, OutputFile& out) {
  if (cell.quality == Quality::at_least) return;
  std::visit(
      [&]<typename Value>(const Value& value) {
        if constexpr (kIsText<Value>) {
          out.write(csv_field(value));
        } else if constexpr (std::is_arithmetic_v<Value>) {
          out.print("{}", value);
        }
      },
      cell.value);
}

template <typename WriteField>
void write_csv_record(const Table& table, OutputFile& out, WriteField write_field) {
  std::string_view separator;
  for (const Column& column : table.columns) {
    if (column.key.empty()) continue;
    out.write(separator);
    write_field(column);
    separator = ",";
  }
  out.write("\n");
}

}  // namespace

double Cell::number() const {
  return std::visit(
      []<typename Held>(const Held& held) {
        if constexpr (std::is_arithmetic_v<Held>) return static_cast<double>(held);
        return 0.0;
      },
      value);
}

std::size_t Table::keep_first(std::size_t limit) {
  const std::size_t dropped = rows - std::min(rows, limit);
  rows -= dropped;
  return dropped;
}

void Table::choose_columns(std::span<const std::string> keys) {
  std::vector<Column> chosen;
  for (const std::string& key : keys) {
    const auto found = std::ranges::find(columns, key, &Column::key);
    if (found == columns.end() || key.empty()) {
      std::string known;
      for (const Column& column : columns) known += column.key.empty() ? "" : ' ' + column.key;
      throw Error("no column is called '{}'; this table has:{}", printable(key), known);
    }
    chosen.push_back({key, found->heading, found->format, found->cell});
  }
  columns = std::move(chosen);
}

void write_csv(const Table& table, OutputFile& out) {
  write_csv_heading(table, out);
  write_csv_rows(table, out);
}

void write_csv_heading(const Table& table, OutputFile& out) {
  write_csv_record(table, out, [&](const Column& column) { out.write(csv_field(column.key)); });
}

void write_csv_rows(const Table& table, OutputFile& out) {
  for (std::size_t row = 0; row < table.rows; ++row) {
    write_csv_record(table, out,
                     [&](const Column& column) { write_csv_cell(column.cell(row), out); });
  }
}

void write_json(const Cell& cell, JsonWriter& json) {
  if (!cell.known() || cell.quality == Quality::at_least) {
    json.value(nullptr);
    return;
  }
  std::visit(
      [&]<typename Value>(const Value& value) {
        if constexpr (kIsText<Value> || std::is_arithmetic_v<Value>) json.value(value);
      },
      cell.value);
}

void write_json_fields(const Table& table, std::size_t row, JsonWriter& json) {
  for (const Column& column : table.columns) {
    if (!column.key.empty()) write_json(column.cell(row), json.key(column.key));
  }
}

void write_json(const Table& table, JsonWriter& json) {
  json.begin_array();
  for (std::size_t row = 0; row < table.rows; ++row) {
    write_json_fields(table, row, json.begin_object());
    json.end_object();
  }
  json.end_array();
}

}  // namespace stint
