// A table for a terminal.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/table/layout.h"
#include "support/text.h"

namespace stint {
namespace {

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
    const auto first = firsts_.try_emplace(text, cell.identity).first;
    if (first->second == cell.identity) return text;
    auto& numbers = later_[text];
    const std::size_t number = numbers.try_emplace(cell.identity, numbers.size() + 2).first->second;
    const std::string suffix = fmt::format(" #{}", number);
    return cell_text(cell, format, width - std::min(width, suffix.size())) + suffix;
  }

 private:
  absl::flat_hash_map<std::string, const void*> firsts_;
  absl::flat_hash_map<std::string, absl::flat_hash_map<const void*, std::size_t>> later_;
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

// Paints the cells of one table, and notes the signs that they use.
class CellPainter {
 public:
  explicit CellPainter(const Terminal& terminal) : terminal_(terminal) {}

  Painted paint(const Slot& slot, std::size_t row, Ink ink) {
    if (!slot.figures.empty()) return paint_figure(slot, row, ink);
    const Cell cell = slot.column->cell(row);
    if (slot.column->format == Format::bar) {
      Painted bar = paint_bar(cell, slot.largest, terminal_);
      legend_.shading |= cell.shaded > 0 && bar.text.find("░") != std::string::npos;
      return bar;
    }
    const std::size_t guide = display_width(cell.guide);
    const std::string text = look_alikes_.text_of(cell, slot.column->format, slot.width - guide);
    return {terminal_.paint(cell.guide, Ink::faint) + terminal_.paint(text, ink),
            guide + display_width(text)};
  }

  const Legend& legend() const { return legend_; }

 private:
  Painted paint_figure(const Slot& slot, std::size_t row, Ink ink) {
    const Slot::Figure& figure = slot.figures[row];
    if (figure.known && figure.quality != Quality::exact) legend_.qualities.insert(figure.quality);
    if (!figure.known || slot.column->format == Format::margin) ink = Ink::faint;
    if (figure.quality == Quality::drowned) ink = Ink::alert;
    return {terminal_.paint(slot.text_of(row), ink), figure.width};
  }

  const Terminal& terminal_;
  LookAlikes look_alikes_;
  Legend legend_;
};

template <typename Paint>
void write_line(const std::vector<Slot>& slots, std::string& line, OutputFile& out, Paint paint) {
  line.clear();
  for (const Slot& slot : slots) {
    const Painted painted = paint(slot);
    const std::size_t padding = slot.width - std::min(slot.width, painted.width);
    const bool left = aligns_left(slot.column->format);
    line.append((&slot == slots.data() ? 0 : slot.gap()) + (left ? 0 : padding), ' ');
    line += painted.text;
    if (left && &slot != &slots.back()) line.append(padding, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  out.write(line += '\n');
}

}  // namespace

Legend write_text(const Table& table, const Terminal& terminal, OutputFile& out) {
  const std::vector<Slot> slots = lay_out(table, terminal.width);
  std::string line;
  write_line(slots, line, out, [&](const Slot& slot) {
    const std::string& heading = slot.column->heading;
    return Painted{terminal.paint(heading, Ink::strong), display_width(heading)};
  });
  CellPainter painter(terminal);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (row > 0 && table.starts_group && table.starts_group(row)) out.write("\n");
    const Ink ink = table.is_strong && table.is_strong(row) ? Ink::strong : Ink::plain;
    write_line(slots, line, out, [&](const Slot& slot) { return painter.paint(slot, row, ink); });
  }
  return painter.legend();
}

}  // namespace stint
