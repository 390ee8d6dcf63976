#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <optional>
#include <sstream>
#include <type_traits>

#include "cli/commands.h"
#include "support/progress.h"
#include "support/text.h"

namespace stint::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;
constexpr std::size_t kNamesWidth = 30;

// Leaves choices and variables to the description, where they can wrap.
class PlainFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : ' ' + option->get_option_text();
  }
};

std::string paragraph(std::string_view text, std::size_t width) {
  return fmt::to_string(fmt::join(wrapped(text, width), "\n"));
}

std::string description_of(const Option& option) {
  std::string text = option.help;
  if (!option.choices.empty()) text += fmt::format(": {}", fmt::join(option.choices, ", "));
  if (!option.environment.empty()) text += fmt::format(" [{}]", option.environment);
  return paragraph(text, kHelpWidth - kNamesWidth);
}

void declare(CLI::App& parser, const Option& option) {
  CLI::Option* declared = std::visit(
      [&]<typename Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return parser.add_flag(option.names, *target, std::string());
        } else {
          return parser.add_option(option.names, *target);
        }
      },
      option.target);
  declared->description(description_of(option))->option_text(option.value_name);
  if (!option.group.empty()) declared->group(option.group);
  if (option.help.empty()) declared->group("");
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
  const std::string details = paragraph(command.details, kHelpWidth);
  parser.group("Commands")
      ->footer(fmt::format("{}{}Example:\n  {}", details, details.empty() ? "" : "\n\n",
                           command.example));
  for (const Option& option : command.options) declare(parser, option);
  if (command.foreign_command != nullptr) {
    parser
        .add_option(command.foreign_name, *command.foreign_command,
                    "What to run, with its arguments")
        ->required();
    parser.positionals_at_end();
  }
}

// CLI11 lists every word that was left over, in reverse. The first is the mistake.
std::string first_extra(const CLI::App& app) {
  std::vector<std::string> extras = app.remaining(true);
  std::erase(extras, "--");
  if (extras.empty()) return "too many arguments";
  return extras.front() +
         (extras.front().starts_with('-') ? ": no such option" : ": one argument too many");
}

int run(std::vector<std::string> words) {
  if (words.size() > 1 && words[1] == "help") {
    words.erase(words.begin() + 1);
    words.emplace_back("--help");
  }
  const std::vector<Command> commands = all_commands();
  CLI::App app(kSummary, "stint");
  app.formatter(std::make_shared<PlainFormatter>());
  app.get_formatter()->column_width(kNamesWidth);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "stint " STINT_VERSION)->description("Print the version");
  app.require_subcommand(1);
  for (const Command& command : commands) declare(app, command);
  app.footer(fmt::format("Example:\n  {}", kFirstSteps));

  const std::string first = words.size() > 1 ? words[1] : "";
  const auto chosen = std::ranges::find(commands, first, &Command::name);
  const bool is_known = chosen != commands.end();
  const auto fail = [&](std::string_view message) {
    fmt::print(stderr, "stint: {}\n", printable(message));
    if (!is_known) return kBadCall;
    if (chosen->after_failure) chosen->after_failure(words);
    return chosen->failure_status;
  };
  const auto refuse = [&](std::string_view cause) {
    return fail(fmt::format("{}; see stint {}--help", cause, is_known ? first + ' ' : ""));
  };
  if (!is_known && !first.starts_with('-')) {
    return refuse(first.empty() ? "give a command" : first + ": no such command");
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend() - 1));
    if (!is_known) return refuse("the command must come first");
    // A command that runs another program leaves the terminal to it.
    std::optional<Progress> progress;
    if (chosen->foreign_command == nullptr) progress.emplace(chosen->name);
    return chosen->run();
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help);
    // CLI11 leaves two blank lines between groups.
    fmt::print("{}", absl::StrReplaceAll(help.str(), {{"\n\n\n", "\n\n"}}));
    return 0;
  } catch (const CLI::ParseError& error) {
    if (!is_known) return refuse(first + ": no such option");
    const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    return refuse(has_extras ? first_extra(app) : error.what());
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace
}  // namespace stint::cli

int main(int argc, char** argv) { return stint::cli::run({argv, argv + argc}); }
