// Which columns of a table fit a terminal, and how wide each is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/table/table.h"

namespace stint {

inline constexpr std::size_t kBarWidth = 8;

// Whether its text is shortened to fit.
inline bool is_flexible(Format format) {
  return format == Format::text || format == Format::prose || format == Format::name;
}

inline bool aligns_left(Format format) {
  return is_flexible(format) || format == Format::label || format == Format::bar ||
         format == Format::margin;
}

// A column in its place. Figures cost more to format than to keep, so measuring keeps their text.
struct Slot {
  struct Figure {
    std::size_t end = 0;  // In `texts`.
    std::uint32_t width = 0;
    Quality quality = Quality::exact;
    bool known = false;
  };

  const Column* column = nullptr;
  std::size_t width = 0;
  std::size_t guide = 0;             // The widest.
  double largest = 0;                // Of a bar's values.
  std::vector<Figure> figures = {};  // By row; empty for a bar or a flexible column.
  std::string texts = {};

  std::string_view text_of(std::size_t row) const {
    const std::size_t start = row == 0 ? 0 : figures[row - 1].end;
    return std::string_view(texts).substr(start, figures[row].end - start);
  }

  // Margins and bars cling to the figure that they belong to.
  std::size_t gap() const {
    return column->format == Format::margin || column->format == Format::bar ? 1 : 2;
  }
};

// Leaves out the columns that have nothing to say.
std::vector<Slot> lay_out(const Table& table, std::size_t width);

}  // namespace stint
