#include <memory>

#include "cli/commands.h"
#include "format/stub_abi.h"
#include "record/compiler_flags.h"

namespace stint::cli {

Command cc_command() {
  struct Settings {
    bool scopes_only = false;
    bool no_patching = false;
    Words command;
  };
  const auto settings = std::make_shared<Settings>();
  return {
      .name = "cc",
      .summary = "Compile or link with what profiling needs",
      .details =
          "Put it before the compiler, both to compile and to link. It also makes <stint.h> "
          "available. The program still runs where stint is not installed.",
      .example = "stint cc g++ -O2 -g app.cpp -o app",
      .options = {{"--scopes-only", &settings->scopes_only,
                   "Leave out the function hooks: time only the macros of <stint.h>"},
                  {"--no-patching", &settings->no_patching,
                   "Use slower hooks, for systems that forbid writing to code; always on aarch64"}},
      .run =
          [settings] {
            const Hooks function_hooks =
                settings->no_patching || !abi::kHasSleds ? Hooks::calls : Hooks::sleds;
            const Words command = with_stint_flags(
                settings->command, settings->scopes_only ? Hooks::none : function_hooks);
            return become(command.front(), command);
          },
      .foreign_command = &settings->command,
      .foreign_name = "COMPILER",
  };
}

}  // namespace stint::cli
