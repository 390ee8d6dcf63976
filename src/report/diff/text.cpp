// A diff for a terminal, and for a pull request.
#include "support/text.h"

#include "report/diff/diff.h"
#include "report/warnings.h"

namespace stint {
namespace {

template <typename WriteTable, typename WriteNote>
void write_diff_body(const DiffParts& parts, std::size_t limit, WriteTable write_table,
                     WriteNote write_note) {
  write_table(parts.whole);
  for (auto [table, noun] :
       {std::pair(parts.functions, "more function"), std::pair(parts.stacks, "more stack")}) {
    const std::size_t omitted = table.keep_first(limit);
    if (table.rows > 0) write_table(table);
    if (omitted > 0) write_note(fmt::format("… and {} (--limit 0)", counted(omitted, noun)));
  }
  for (const std::string& note : parts.notes) write_note(note);
}

}  // namespace

void write_diff_text(const DiffReport& report, const Terminal& terminal, OutputFile& out) {
  const DiffParts parts = diff_parts(report);
  terminal.write_paragraph(out, "", parts.sides, Ink::faint, Ink::faint);
  terminal.write_paragraph(out, "", diff_verdict(report.diff), Ink::strong, Ink::strong);
  write_diff_body(
      parts, report.limit,
      [&](const Table& table) {
        out.write("\n");
        write_text(table, terminal, out);
      },
      [&](const std::string& note) {
        out.write("\n");
        terminal.write_paragraph(out, "", note);
      });
  if (!report.diff.warnings.empty()) out.write("\n");
  write_warnings(report.diff.warnings, terminal, out);
}

void write_diff_markdown(const DiffReport& report, OutputFile& out) {
  const DiffParts parts = diff_parts(report);
  out.print("**{}**\n\n{}\n", markdown_text(diff_verdict(report.diff)), markdown_text(parts.sides));
  write_diff_body(
      parts, report.limit,
      [&](const Table& table) {
        out.write("\n");
        write_markdown(table, out);
      },
      [&](const std::string& note) { out.print("\n{}\n", markdown_text(note)); });
  for (const Warning& warning : report.diff.warnings) {
    out.print("\n> Warning: {}\n", markdown_text(warning_text(warning)));
  }
}

}  // namespace stint
