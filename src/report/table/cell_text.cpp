// How one cell of a table reads.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "report/table/table.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

std::string number_text(const Cell& cell) {
  if (const auto* count = std::get_if<std::uint64_t>(&cell.value)) return readable_count(*count);
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value); whole != nullptr && *whole >= 0) {
    return readable_count(static_cast<std::uint64_t>(*whole));
  }
  const double number = cell.number();
  const double size = std::abs(number);
  if (!(size >= 1000 && size < 1e18)) return fmt::format("{:.4g}", number);
  return (number < 0 ? "-" : "") + readable_count(static_cast<std::uint64_t>(std::llround(size)));
}

std::string percent_text(double percent) {
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return fmt::format("{:.{}f}%", percent, percent >= 99.95 ? 0 : 1);
}

std::string margin_text(double percent) { return fmt::format("±{:.0f}%", std::max(percent, 1.0)); }

std::string value_text(const Cell& cell, Format format) {
  if (const bool* truth = std::get_if<bool>(&cell.value)) return *truth ? "yes" : "no";
  switch (format) {
    case Format::identifier:
      return fmt::format("{:.0f}", cell.number());
    case Format::duration:
      return readable_duration(cell.number());
    case Format::bytes:
      return readable_bytes(cell.number());
    case Format::percent:
      return percent_text(cell.number());
    case Format::margin:
      return margin_text(cell.number());
    default:
      return number_text(cell);
  }
}

}  // namespace

const Sign& sign_of(Quality quality) {
  static constexpr std::array<Sign, 6> kSigns = {{
      {"", ""},
      {"~", "estimated from samples; ± is its 95% margin"},
      {"<", "met by no sample, so very likely less than this"},
      {"?", "smaller than the overhead of timing it, so unreliable"},
      {"*", "of the timed calls only: the function was demoted to counting"},
      {"≥", "covers only the timed calls of a function that was demoted to counting"},
  }};
  return kSigns.at(static_cast<std::size_t>(quality));
}

std::string cell_text(const Cell& cell, Format format, std::size_t width) {
  if (!cell.known()) return format <= Format::name || format == Format::margin ? "" : "-";
  const auto* owned = std::get_if<std::string>(&cell.value);
  const auto* viewed = std::get_if<std::string_view>(&cell.value);
  if (owned == nullptr && viewed == nullptr) {
    return std::string(sign_of(cell.quality).symbol) + value_text(cell, format);
  }
  const std::string_view text = owned != nullptr ? *owned : *viewed;
  if (format == Format::prose) return cut_off(text, width);
  if (format == Format::name) return shorten_name(text, width);
  return format == Format::text ? shorten(text, width) : printable(text);
}

void write_legend(const Legend& legend, const Terminal& terminal, OutputFile& out) {
  const auto explain = [&](const Sign& sign) {
    terminal.write_paragraph(out, fmt::format("{} ", sign.symbol), sign.meaning, Ink::faint,
                             Ink::faint);
  };
  if (legend.shading) explain({"░", "waiting, off the processor"});
  for (const Quality quality : legend.qualities) explain(sign_of(quality));
}

}  // namespace stint
