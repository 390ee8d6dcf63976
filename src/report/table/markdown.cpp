#include "report/table/layout.h"
#include "support/text.h"

namespace stint {

void write_markdown(const Table& table, OutputFile& out) {
  constexpr std::size_t kLongestName = 80;
  std::vector<const Column*> columns;
  for (const Slot& slot : lay_out(table, std::string::npos)) {
    if (slot.column->format != Format::bar) columns.push_back(slot.column);
  }
  if (columns.empty()) return;
  const auto write_record = [&](auto text_of) {
    for (const Column* column : columns) out.print("| {} ", text_of(*column));
    out.write("|\n");
  };
  write_record([](const Column& column) { return markdown_text(column.heading); });
  write_record([](const Column& column) { return aligns_left(column.format) ? ":--" : "--:"; });
  for (std::size_t row = 0; row < table.rows; ++row) {
    write_record([&](const Column& column) {
      const Cell cell = column.cell(row);
      return markdown_text(std::string(cell.guide) + cell_text(cell, column.format, kLongestName));
    });
  }
}

}  // namespace stint
