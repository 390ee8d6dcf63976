// The forms of a table that people read.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "report/table/table.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kBarWidth = 8;
constexpr std::size_t kComfortableName = 28;  // Worth dropping columns for.
constexpr std::size_t kNarrowestName = 12;
constexpr std::size_t kSuffixWidth = 4;  // See LookAlikes.

bool is_flexible(Format format) {
  return format == Format::text || format == Format::prose || format == Format::name;
}

bool aligns_left(Format format) {
  return is_flexible(format) || format == Format::label || format == Format::bar ||
         format == Format::margin;
}

struct Slot {
  const Column* column = nullptr;
  std::size_t width = 0;
  std::size_t guide = 0;  // The widest.
  double largest = 0;     // Of a bar's values.

  // Margins and bars cling to the figure that they belong to.
  std::size_t gap() const {
    return column->format == Format::margin || column->format == Format::bar ? 1 : 2;
  }
};

// As wide as its widest cell; of no width if it has nothing to say.
Slot measure(const Column& column, std::size_t rows) {
  Slot slot{&column};
  for (std::size_t row = 0; row < rows; ++row) {
    const Cell cell = column.cell(row);
    if (!cell.known()) continue;
    slot.largest = std::max(slot.largest, cell.number());
    slot.guide = std::max(slot.guide, display_width(cell.guide));
    const std::size_t width =
        column.format == Format::bar
            ? kBarWidth
            : display_width(cell.guide) + display_width(cell_text(cell, column.format));
    const std::size_t suffix = cell.identity != nullptr ? kSuffixWidth : 0;
    slot.width = std::max({slot.width, width + suffix, column.heading.size()});
  }
  return slot;
}

std::size_t line_width(const std::vector<Slot>& slots, std::size_t flexible_limit) {
  std::size_t width = 0;
  for (const Slot& slot : slots) {
    if (width > 0) width += slot.gap();
    width += is_flexible(slot.column->format) ? std::min(slot.width, flexible_limit) : slot.width;
  }
  return width;
}

std::vector<Slot> lay_out(const Table& table, std::size_t width) {
  std::vector<Slot> slots;
  for (const Column& column : table.columns) {
    if (!column.shown) continue;
    if (const Slot slot = measure(column, table.rows); slot.width > 0) slots.push_back(slot);
  }
  std::size_t guide = 0;
  for (const Slot& slot : slots) guide = std::max(guide, slot.guide);
  const std::size_t comfortable = std::min(kComfortableName, width * 3 / 10) + guide / 2;
  while (line_width(slots, comfortable) > width) {
    const auto least_needed =
        std::ranges::max_element(slots, {}, [](Slot slot) { return slot.column->expendable; });
    if (least_needed->column->expendable == 0) break;
    slots.erase(least_needed);
  }

  if (line_width(slots, std::string::npos) <= width) return slots;
  std::size_t limit = std::max(kNarrowestName, guide + kNarrowestName / 2);
  while (line_width(slots, limit + 1) <= width) ++limit;
  for (Slot& slot : slots) {
    if (is_flexible(slot.column->format)) slot.width = std::min(slot.width, limit);
  }
  return slots;
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string whole;
  while (count-- > 0) whole += piece;
  return whole;
}

// Different functions can share a name, or the part of it that fits. Later ones get "#2" and so on.
class LookAlikes {
 public:
  std::string text_of(const Cell& cell, Format format, std::size_t width) {
    std::string text = cell_text(cell, format, width);
    if (cell.identity == nullptr) return text;
    auto& numbers = numbers_[text];
    const std::size_t number = numbers.try_emplace(cell.identity, numbers.size() + 1).first->second;
    if (number == 1) return text;
    const std::string suffix = fmt::format(" #{}", number);
    return cell_text(cell, format, width - std::min(width, suffix.size())) + suffix;
  }

 private:
  std::unordered_map<std::string, std::map<const void*, std::size_t>> numbers_;
};

struct Painted {
  std::string text;
  std::size_t width = 0;
};

Painted paint_bar(const Cell& cell, double largest, const Terminal& terminal) {
  static constexpr std::array<std::string_view, 8> kEighths = {"",  "▏", "▎", "▍",
                                                               "▌", "▋", "▊", "▉"};
  const auto length = [&](double value, std::size_t steps) {
    const double fraction = value > 0 ? std::min(value / largest, 1.0) : 0;
    return static_cast<std::size_t>(std::lround(fraction * static_cast<double>(steps)));
  };
  // Shading exists only in whole characters.
  const std::size_t whole = length(cell.number(), kBarWidth);
  const std::size_t shaded = std::min(whole, length(cell.shaded, kBarWidth));
  const std::size_t eighths =
      shaded > 0 ? (whole - shaded) * 8 : length(cell.number() - cell.shaded, kBarWidth * 8);
  const std::string solid = repeated("█", eighths / 8).append(kEighths.at(eighths % 8));
  return {terminal.paint(solid, Ink::running) + terminal.paint(repeated("░", shaded), Ink::waiting),
          (eighths + 7) / 8 + shaded};
}

Painted paint_cell(const Cell& cell, const Slot& slot, bool strong, const Terminal& terminal,
                   LookAlikes& look_alikes) {
  const Format format = slot.column->format;
  if (format == Format::bar) return paint_bar(cell, slot.largest, terminal);
  const std::size_t guide = display_width(cell.guide);
  const std::string text = look_alikes.text_of(cell, format, slot.width - guide);
  Ink ink = strong ? Ink::strong : Ink::plain;
  if (!cell.known() || format == Format::margin) ink = Ink::faint;
  if (cell.quality == Quality::drowned) ink = Ink::alert;
  return {terminal.paint(cell.guide, Ink::faint) + terminal.paint(text, ink),
          guide + display_width(text)};
}

template <typename Paint>
void write_line(const std::vector<Slot>& slots, OutputFile& out, Paint paint) {
  std::string line;
  for (const Slot& slot : slots) {
    const Painted painted = paint(slot);
    const std::size_t padding = slot.width - std::min(slot.width, painted.width);
    const bool left = aligns_left(slot.column->format);
    line.append((&slot == slots.data() ? 0 : slot.gap()) + (left ? 0 : padding), ' ');
    line += painted.text;
    if (left && &slot != &slots.back()) line.append(padding, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  out.print("{}\n", line);
}

}  // namespace

Legend write_text(const Table& table, const Terminal& terminal, OutputFile& out) {
  const std::vector<Slot> slots = lay_out(table, terminal.width);
  write_line(slots, out, [&](const Slot& slot) {
    const std::string& heading = slot.column->heading;
    return Painted{terminal.paint(heading, Ink::strong), display_width(heading)};
  });
  Legend legend;
  LookAlikes look_alikes;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (row > 0 && table.starts_group && table.starts_group(row)) out.write("\n");
    const bool strong = table.is_strong && table.is_strong(row);
    write_line(slots, out, [&](const Slot& slot) {
      const Cell cell = slot.column->cell(row);
      if (cell.known() && cell.quality != Quality::exact) legend.qualities.insert(cell.quality);
      Painted painted = paint_cell(cell, slot, strong, terminal, look_alikes);
      legend.shading |= cell.shaded > 0 && painted.text.find("░") != std::string::npos;
      return painted;
    });
  }
  return legend;
}

void write_markdown(const Table& table, OutputFile& out) {
  constexpr std::size_t kLongestName = 80;
  std::vector<const Column*> columns;
  for (const Column& column : table.columns) {
    const bool fits = column.shown && column.format != Format::bar;
    if (fits && measure(column, table.rows).width > 0) columns.push_back(&column);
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
