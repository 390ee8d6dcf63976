#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <optional>
#include <span>
#include <type_traits>

#include "cli/commands.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint::cli {
namespace {

constexpr int kBadCall = 2;

void declare(CLI::App& parser, const Option& option) {
  CLI::Option* declared = std::visit(
      [&]<typename Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return parser.add_flag(option.names, *target, option.help);
        } else {
          return parser.add_option(option.names, *target, option.help)
              ->type_name(option.value_name);
        }
      },
      option.target);
  if (declared->get_positional()) {
    declared->required();
  } else {
    declared->allow_extra_args(false);
  }
  // The conversion alone would wrap -1 around.
  if (std::holds_alternative<std::uint64_t*>(option.target)) {
    declared->check([](const std::string& text) {
      return text.find('-') == std::string::npos ? "" : "must not be negative";
    });
  }
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
  if (!option.environment.empty()) declared->envname(option.environment);
}

void declare(CLI::App& app, const Command& command) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary);
  parser.footer("Example:\n  " + command.example);
  for (const Option& option : command.options) declare(parser, option);
  if (command.foreign_command != nullptr) {
    parser.add_option("COMMAND", *command.foreign_command, "The command, with its arguments")
        ->type_name("")
        ->required();
    parser.positionals_at_end();
  }
}

int run(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app(kSummary, "stint");
  app.set_version_flag("--version", "stint " STINT_VERSION);
  app.require_subcommand(1);
  for (const Command& command : commands) declare(app, command);

  const auto chosen = std::ranges::find(commands, argc > 1 ? argv[1] : "", &Command::name);
  const bool is_known = chosen != commands.end();
  const auto fail = [&](const std::string& message, int status) {
    fmt::print(stderr, "stint: {}\n", message);
    if (is_known && chosen->after_failure) chosen->after_failure({argv, argv + argc});
    return status;
  };
  if (!is_known && argc > 1 && argv[1][0] != '-') {
    return fail(fmt::format("{}: no such command; see stint --help", printable(argv[1])), kBadCall);
  }
  try {
    app.parse(argc, argv);
    // A command that runs another program leaves the terminal to it.
    std::optional<Progress> progress;
    if (chosen->foreign_command == nullptr) progress.emplace(chosen->name);
    return chosen->run();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(fmt::format("{}; see stint --help", error.what()), kBadCall);
  } catch (const std::exception& error) {
    return fail(error.what(), is_known ? chosen->failure_status : kBadCall);
  }
}

}  // namespace
}  // namespace stint::cli

int main(int argc, char** argv) { return stint::cli::run(argc, argv); }
