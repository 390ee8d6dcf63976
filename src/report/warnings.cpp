#include "report/warnings.h"

#include "support/text.h"

namespace stint {

std::string warning_text(const Warning& warning) {
  constexpr std::size_t kLongestMessage = 500;
  std::string text = shorten(warning.message, kLongestMessage);
  if (warning.count > 1) text += fmt::format(" ({} in all)", readable_count(warning.count));
  return text;
}

void write_warnings(std::span<const Warning> warnings, const Terminal& terminal, OutputFile& out) {
  for (const Warning& warning : warnings) {
    terminal.write_paragraph(out, "Warning: ", warning_text(warning), Ink::alert);
  }
}

void write_json_warnings(std::span<const Warning> warnings, JsonWriter& json) {
  json.key("warnings").begin_array();
  for (const Warning& warning : warnings) {
    json.begin_object()
        .field("kind", warning.kind)
        .field("count", warning.count)
        .field("message", warning.message)
        .end_object();
  }
  json.end_array();
}

}  // namespace stint
