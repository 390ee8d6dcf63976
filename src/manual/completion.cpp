#include "manual/completion.h"

#include <string>
#include <string_view>
#include <vector>

#include "manual/option_names.h"

namespace stint::manual {
namespace {

// Where it offers nothing, bash falls back to the names of files.
constexpr std::string_view kCompleter = R"bash(
_stint() {
  local cur=$2 options=--help foreign= i word option=
  local -A values=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "$_stint_commands --help --version" -- "$cur")
    return
  fi
  _stint_describe "${COMP_WORDS[1]}"

  for ((i = 2; i <= COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $option ]]; then
      [[ $word == = ]] || ((i == COMP_CWORD)) || option=
    elif [[ $foreign && $word != -* ]]; then
      _command_offset $i
      return
    elif [[ $word && ${values[$word]+set} ]] && ((i < COMP_CWORD)); then
      option=$word
    fi
  done
  if [[ $option ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${values[$option]}" -- "${cur#=}")
  elif [[ $cur == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$cur")
  fi
}
complete -o default -F _stint stint
)bash";

void describe(const cli::Command& command, OutputFile& out) {
  out.print("    {})\n", command.name);
  if (command.foreign_command != nullptr) out.write("      foreign=yes\n");
  for (const cli::Option& option : command.options) {
    if (is_positional(option) || option.help.empty()) continue;
    for (const std::string& name : spellings(option)) {
      out.print("      options+=' {}'", name);
      if (takes_value(option)) out.print(" values[{}]='{}'", name, fmt::join(option.choices, " "));
      out.write("\n");
    }
  }
  out.write("      ;;\n");
}

}  // namespace

void write_bash_completion(std::span<const cli::Command> commands, OutputFile& out) {
  out.write("# Bash completion for stint, generated from the definitions of its commands.\n\n");
  out.write("_stint_commands='");
  for (const cli::Command& command : commands) out.print(" {}", command.name);
  out.write("'\n\n_stint_describe() {\n  case $1 in\n");
  for (const cli::Command& command : commands) describe(command, out);
  out.write("  esac\n}\n");
  out.write(kCompleter);
}

}  // namespace stint::manual
