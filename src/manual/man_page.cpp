#include "manual/man_page.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <string>

#include "cli/commands.h"
#include "manual/option_names.h"

namespace stint::manual {
namespace {

// A line that starts with a dot or a quote would be a request, and a bare hyphen may be typeset as
// one that a shell does not take.
std::string roff(const std::string& text) {
  const std::string guard = text.starts_with('.') ? "\\&" : "";
  return guard + absl::StrReplaceAll(
                     text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n.", "\n\\&."}});
}

void write_heading(const std::string& name, const std::string& summary, OutputFile& out) {
  out.print(".TH {} 1 \"\" \"stint {}\" \"User Commands\"\n", roff(absl::AsciiStrToUpper(name)),
            STINT_VERSION);
  out.print(".SH NAME\n{} \\- {}\n.SH SYNOPSIS\n", roff(name), roff(summary));
}

void write_synopsis(const cli::Command& command, OutputFile& out) {
  out.print("\\fBstint {}\\fR [\\fIOPTIONS\\fR]", roff(command.name));
  for (const cli::Option& option : command.options) {
    if (!is_positional(option)) continue;
    const bool repeats = std::holds_alternative<std::vector<std::string>*>(option.target);
    out.print(" \\fI{}\\fR{}", roff(option.names), repeats ? "..." : "");
  }
  if (command.foreign_command != nullptr) out.write(" \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]");
  out.write("\n");
}

void write_option(const cli::Option& option, OutputFile& out) {
  out.print(".TP\n\\fB{}\\fR", roff(fmt::format("{}", fmt::join(spellings(option), ", "))));
  if (!option.choices.empty()) {
    out.print(" {}", roff(fmt::format("{}", fmt::join(option.choices, "|"))));
  } else if (takes_value(option) && !is_positional(option)) {
    out.print(" \\fI{}\\fR", option.value_name.empty() ? "VALUE" : roff(option.value_name));
  }
  out.print("\n{}\n", roff(option.help));
  if (!option.environment.empty()) {
    out.print(".br\nEnvironment: \\fB{}\\fR\n", roff(option.environment));
  }
}

void write_example(const cli::Command& command, OutputFile& out) {
  out.print(".EX\n{}\n.EE\n", absl::StrReplaceAll(roff(command.example), {{"\n  ", "\n"}}));
}

}  // namespace

void write_overview_page(std::span<const cli::Command> commands, OutputFile& out) {
  write_heading("stint", cli::kSummary, out);
  out.write(
      "\\fBstint\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]\n.br\n"
      "\\fBstint\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n"
      "\\fBstint \\-\\-version\\fR\n"
      ".SH COMMANDS\n");
  for (const cli::Command& command : commands) {
    out.print(".TP\n\\fBstint\\-{}\\fR(1)\n{}\n", roff(command.name), roff(command.summary));
  }
  out.write(".SH EXAMPLES\n");
  for (const cli::Command& command : commands) write_example(command, out);
  out.write(
      ".SH SEE ALSO\n"
      "The full manual is in \\fIshare/doc/stint\\fR, under the installation\\(aqs prefix.\n");
}

void write_command_page(const cli::Command& command, OutputFile& out) {
  write_heading("stint-" + command.name, command.summary, out);
  write_synopsis(command, out);
  out.write(".SH OPTIONS\n");
  for (const cli::Option& option : command.options) write_option(option, out);
  out.write(".TP\n\\fB\\-h, \\-\\-help\\fR\nPrint the options and an example\n.SH EXAMPLE\n");
  write_example(command, out);
  out.write(".SH SEE ALSO\n\\fBstint\\fR(1)\n");
}

}  // namespace stint::manual
