#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/output_file.h"

namespace stint {

enum class Ink : std::uint8_t { plain, strong, faint, running, waiting, alert };

// Where text is going. The defaults are those of a file or a pipe.
struct Terminal {
  std::size_t width = 100;
  bool colour = false;

  // Heeds COLUMNS, NO_COLOR and TERM=dumb.
  static Terminal of(const OutputFile& out);

  // `text` must already be printable.
  std::string paint(std::string_view text, Ink ink) const;

  // Writes `label` and then `text`, which may hold any bytes, wrapped beside it.
  void write_paragraph(OutputFile& out, std::string_view label, std::string_view text,
                       Ink label_ink = Ink::faint, Ink text_ink = Ink::plain) const;
  // One of the lines that head a report, with their labels in a column.
  void write_fact(OutputFile& out, std::string_view label, std::string_view text) const;
  // One line that stands out, shortened to fit.
  void write_title(OutputFile& out, std::string_view text) const;
  // "… and 3 more rows (HOW)".
  void write_omitted(OutputFile& out, std::string_view what, std::string_view how) const;
};

}  // namespace stint
