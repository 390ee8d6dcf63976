#include "report/heap/chart.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace stint {
namespace {

// Curve 0 is the total, with its highest value between points so that the peak always shows.
double curve_value(const HeapPoint& point, std::size_t curve) {
  return static_cast<double>(curve == 0 ? point.highest_bytes : point.size_bytes[curve - 1]);
}

// Each column shows the highest of its points, or the last point before it.
std::vector<double> curve_columns(const HeapHistory& history, std::size_t curve,
                                  std::size_t count) {
  const auto calls = static_cast<double>(history.points.back().calls);
  std::vector<double> columns(count);
  auto next = history.points.begin();
  double level = 0;
  for (std::size_t column = 0; column < count; ++column) {
    const double end = calls * static_cast<double>(column + 1) / static_cast<double>(count);
    columns[column] = level;
    for (; next != history.points.end() && static_cast<double>(next->calls) <= end; ++next) {
      columns[column] = std::max(columns[column], curve_value(*next, curve));
      level = curve == 0 ? static_cast<double>(next->live_bytes) : curve_value(*next, curve);
    }
  }
  return columns;
}

// One row, counted from the bottom, of a chart that is `rows` high.
std::string chart_row(const std::vector<double>& columns, double top, int rows, int row) {
  constexpr std::array<std::string_view, 9> kEighths = {" ", "▁", "▂", "▃", "▄",
                                                        "▅", "▆", "▇", "█"};
  std::string text;
  for (const double value : columns) {
    const double eighths = top > 0 ? std::ceil(value / top * rows * 8) - row * 8 : 0;
    text += kEighths[static_cast<std::size_t>(std::clamp(eighths, 0.0, 8.0))];
  }
  return text;
}

// 1, 2 or 5 times a power of ten, which divides `range` into about five.
double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 5)));
  for (const double factor : {1, 2, 5})
    if (range / (power * factor) <= 8) return power * factor;
  return power * 10;
}

}  // namespace

void write_heap_chart(const HeapHistory& history, const Terminal& terminal, OutputFile& out) {
  constexpr int kRows = 6;
  constexpr std::size_t kMargins = 36;
  if (history.points.empty()) return;
  const std::size_t width = std::clamp<std::size_t>(terminal.width, 60, 160) - kMargins;
  for (std::size_t curve = 0; curve <= history.sizes.size(); ++curve) {
    const std::vector<double> columns = curve_columns(history, curve, width);
    const double top = std::ranges::max(columns);
    const int rows = curve == 0 ? kRows : 1;
    for (int row = rows - 1; row >= 0; --row) {
      const bool is_top = row == rows - 1;
      const std::string name =
          curve == 0 ? "all blocks" : fmt::format("{} B blocks", history.sizes[curve - 1]);
      out.print("{:>10} │{}│{}\n", is_top ? readable_bytes(top) : "",
                terminal.paint(chart_row(columns, top, rows, row), Ink::running),
                is_top ? " " + name : "");
    }
  }
  out.print("{:12}0{:>{}}\n", "", counted(history.points.back().calls, "call"), width - 1);
}

void write_heap_svg(const HeapHistory& history, OutputFile& out) {
  constexpr std::array<std::string_view, kTopSizes + 1> kColours = {
      "#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};
  constexpr double kLeft = 100;
  constexpr double kBottom = 440;
  constexpr double kWidth = 690;
  constexpr double kHeight = 400;
  constexpr double kKilobyte = 1000;
  double calls = 5;
  double top = 1;
  for (const HeapPoint& point : history.points) {
    calls = std::max(calls, static_cast<double>(point.calls));
    top = std::max(top, curve_value(point, 0));
  }
  const auto x = [&](double call) { return kLeft + call / calls * kWidth; };
  const auto y = [&](double bytes) { return kBottom - bytes / top * kHeight; };
  const auto label = [&](double at_x, double at_y, std::string_view style, std::string_view text) {
    out.print("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", at_x, at_y, style, text);
  };

  out.write(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 960 500' font-family='sans-serif' "
      "font-size='13'>\n<rect width='960' height='500' fill='white'/>\n");
  label(kLeft, 22, "font-weight='bold'", "Live memory in kB (1000 bytes)");
  label(kLeft + kWidth / 2, kBottom + 45, "text-anchor='middle'", "Allocator calls");
  for (int tick = 0; tick * tick_step(top) <= top; ++tick) {
    const double bytes = tick * tick_step(top);
    out.print("<path d='M{} {:.1f}h{}' stroke='#ddd'/>\n", kLeft, y(bytes), kWidth);
    label(kLeft - 8, y(bytes) + 4, "text-anchor='end'", fmt::format("{:.12g}", bytes / kKilobyte));
  }
  for (int tick = 0; tick * tick_step(calls) <= calls; ++tick) {
    const double call = tick * tick_step(calls);
    label(x(call), kBottom + 20, "text-anchor='middle'", fmt::format("{:.12g}", call));
  }
  for (std::size_t curve = 0; curve <= history.sizes.size(); ++curve) {
    out.print("<polyline fill='none' stroke-width='1.5' stroke='{}' points='", kColours[curve]);
    for (const HeapPoint& point : history.points)
      out.print("{:.1f},{:.1f} ", x(static_cast<double>(point.calls)),
                y(curve_value(point, curve)));
    out.write("'/>\n");
    label(kLeft + kWidth + 16, 50 + 20 * static_cast<double>(curve),
          fmt::format("fill='{}'", kColours[curve]),
          curve == 0 ? "all blocks" : fmt::format("{} bytes", history.sizes[curve - 1]));
  }
  out.write("</svg>\n");
}

}  // namespace stint
