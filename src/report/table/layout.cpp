#include "report/table/layout.h"

#include <algorithm>

#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kComfortableName = 28;  // Worth dropping columns for.
constexpr std::size_t kNarrowestName = 12;
constexpr std::size_t kSuffixWidth = 4;  // For the number of a name that looks like another.

void measure(const Cell& cell, Slot& slot) {
  const Format format = slot.column->format;
  std::size_t width = kBarWidth;
  if (format == Format::bar) {
    slot.largest = std::max(slot.largest, cell.number());
  } else if (const std::string text = cell_text(cell, format); is_flexible(format)) {
    const std::size_t guide = display_width(cell.guide);
    slot.guide = std::max(slot.guide, guide);
    width = guide + display_width(text) + (cell.identity != nullptr ? kSuffixWidth : 0);
  } else {
    width = display_width(text);
    slot.texts += text;
    slot.figures.push_back(
        {slot.texts.size(), static_cast<std::uint32_t>(width), cell.quality, cell.known()});
  }
  if (cell.known()) slot.width = std::max({slot.width, width, slot.column->heading.size()});
}

std::size_t line_width(const std::vector<Slot>& slots, std::size_t flexible_limit) {
  std::size_t width = 0;
  for (const Slot& slot : slots) {
    if (width > 0) width += slot.gap();
    width += is_flexible(slot.column->format) ? std::min(slot.width, flexible_limit) : slot.width;
  }
  return width;
}

}  // namespace

std::vector<Slot> lay_out(const Table& table, std::size_t width) {
  std::vector<Slot> slots;
  for (const Column& column : table.columns) {
    if (column.shown) slots.push_back({&column});
  }
  // Row by row, so that each row's data is fetched from memory once.
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (Slot& slot : slots) measure(slot.column->cell(row), slot);
  }
  std::erase_if(slots, [](const Slot& slot) { return slot.width == 0; });

  std::size_t guide = 0;
  for (const Slot& slot : slots) guide = std::max(guide, slot.guide);
  const std::size_t comfortable = std::min(kComfortableName, width * 3 / 10) + guide / 2;
  while (line_width(slots, comfortable) > width) {
    const auto least_needed = std::ranges::max_element(
        slots, {}, [](const Slot& slot) { return slot.column->expendable; });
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

}  // namespace stint
