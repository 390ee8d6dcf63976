#include "report/table/terminal.h"

#include <absl/strings/numbers.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "support/text.h"

namespace stint {
namespace {

const char* environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Terminal Terminal::of(const OutputFile& out) {
  Terminal terminal;
  winsize size{};
  if (ioctl(out.descriptor(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.width = size.ws_col;
  }
  std::size_t columns = 0;
  if (absl::SimpleAtoi(environment_text("COLUMNS"), &columns) && columns > 0) {
    terminal.width = columns;
  }
  terminal.colour = isatty(out.descriptor()) == 1 && *environment_text("NO_COLOR") == '\0' &&
                    std::string_view(environment_text("TERM")) != "dumb";
  return terminal;
}

std::string Terminal::paint(std::string_view text, Ink ink) const {
  if (!colour || ink == Ink::plain || text.empty()) return std::string(text);
  constexpr std::array kGraphicRenditions = {0, 1, 2, 36, 34, 33};
  return fmt::format("\x1b[{}m{}\x1b[0m", kGraphicRenditions.at(static_cast<std::size_t>(ink)),
                     text);
}

void Terminal::write_paragraph(OutputFile& out, std::string_view label, std::string_view text,
                               Ink label_ink, Ink text_ink) const {
  constexpr std::size_t kNarrowest = 20;
  const std::size_t indent = display_width(label);
  const std::size_t room = std::max(width, indent + kNarrowest) - indent;
  std::string margin = paint(label, label_ink);
  for (const std::string& line : wrapped(text, room)) {
    out.print("{}{}\n", std::exchange(margin, std::string(indent, ' ')), paint(line, text_ink));
  }
}

void Terminal::write_fact(OutputFile& out, std::string_view label, std::string_view text) const {
  write_paragraph(out, fmt::format("{:<10}", label), text);
}

void Terminal::write_title(OutputFile& out, std::string_view text) const {
  out.print("{}\n", paint(shorten(text, width), Ink::strong));
}

void Terminal::write_omitted(OutputFile& out, std::string_view what, std::string_view how) const {
  write_paragraph(out, "… ", fmt::format("and {} ({})", what, how), Ink::faint, Ink::faint);
}

}  // namespace stint
