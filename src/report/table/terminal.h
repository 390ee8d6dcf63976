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
};

}  // namespace stint
