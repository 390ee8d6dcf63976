#include "manual/man_page.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <string>
#include <utility>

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
  out.write(".nh\n.ad l\n");  // Hyphens and stretched spaces would garble options.
  out.print(".SH NAME\n{} \\- {}\n.SH SYNOPSIS\n", roff(name), roff(summary));
}

void write_synopsis(const cli::Command& command, OutputFile& out) {
  out.print("\\fBstint {}\\fR [\\fIOPTIONS\\fR]", roff(command.name));
  for (const cli::Option& option : command.options) {
    if (!is_positional(option)) continue;
    const bool repeats = std::holds_alternative<std::vector<std::string>*>(option.target);
    out.print(" \\fI{}\\fR{}", roff(option.names), repeats ? "..." : "");
  }
  if (command.foreign_command != nullptr) {
    out.print(" \\fI{}\\fR [\\fIARGUMENT\\fR...]", command.foreign_name);
  }
  out.write("\n");
}

void write_option(const cli::Option& option, OutputFile& out) {
  if (option.help.empty()) return;
  out.print(".TP\n\\fB{}\\fR", roff(fmt::format("{}", fmt::join(spellings(option), ", "))));
  if (takes_value(option) && !is_positional(option)) {
    out.print(" \\fI{}\\fR", option.value_name.empty() ? "VALUE" : roff(option.value_name));
  }
  out.print("\n{}\n", roff(option.help));
  if (!option.choices.empty()) {
    out.print(".br\nOne of: {}\n", roff(fmt::to_string(fmt::join(option.choices, ", "))));
  }
  if (!option.environment.empty()) {
    out.print(".br\nEnvironment: \\fB{}\\fR\n", roff(option.environment));
  }
}

void write_example(const std::string& example, OutputFile& out) {
  out.print(".EX\n{}\n.EE\n", absl::StrReplaceAll(roff(example), {{"\n  ", "\n"}}));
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
  out.write(
      ".SH EXIT STATUS\n"
      "0 if anything usable was reported, even of a damaged file. 1 if the gate of "
      "\\fBstint diff\\fR found a regression. 2 for a bad call or an unusable file. "
      "\\fBstint run\\fR and \\fBstint cc\\fR exit as what they ran did.\n"
      ".SH EXAMPLE\n");
  write_example(cli::kFirstSteps, out);
  out.write(
      ".SH SEE ALSO\n"
      "The full manual is in \\fIshare/doc/stint\\fR, under the installation\\(aqs prefix.\n");
}

void write_command_page(const cli::Command& command, OutputFile& out) {
  write_heading("stint-" + command.name, command.summary, out);
  write_synopsis(command, out);
  if (!command.details.empty()) out.print(".SH DESCRIPTION\n{}\n", roff(command.details));
  out.write(".SH OPTIONS\n.TP\n\\fB\\-h, \\-\\-help\\fR\nPrint the options and an example\n");
  std::string group;
  for (const cli::Option& option : command.options) {
    if (std::exchange(group, option.group) != option.group) out.print(".SS {}\n", roff(group));
    write_option(option, out);
  }
  out.write(".SH EXAMPLE\n");
  write_example(command.example, out);
  out.write(".SH SEE ALSO\n\\fBstint\\fR(1)\n");
}

}  // namespace stint::manual
