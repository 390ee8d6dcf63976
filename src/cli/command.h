// Commands are described as data, so that parsing, help and manuals come from one definition.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace stint::cli {

inline constexpr int kBadCall = 2;

struct Option {
  using Target =
      std::variant<bool*, std::string*, std::uint64_t*, double*, std::vector<std::string>*>;

  std::string names;  // "-o,--output", or "FILE" for a required positional argument.
  Target target;      // Holds the default, and receives the value.
  std::string help;   // Without any, the option is listed nowhere.
  std::string value_name = {};
  std::vector<std::string> choices = {};
  std::string environment = {};  // A variable that gives the value when the option is absent.
  std::string group = {};        // The heading that it is listed under, if not the first.
};

inline void add_group(std::vector<Option>& options, const std::string& heading,
                      std::vector<Option> group) {
  for (Option& option : group) {
    option.group = heading;
    options.push_back(std::move(option));
  }
}

struct Command {
  std::string name;
  std::string summary;
  std::string details = {};  // One paragraph.
  std::string example;
  std::vector<Option> options;
  // Owns what the options point to. Returns the exit status, or throws Error.
  std::function<int()> run;
  // If set, receives the first positional argument and all that follows it, unparsed.
  std::vector<std::string>* foreign_command = nullptr;
  std::string foreign_name = "COMMAND";
  int failure_status = kBadCall;
  // If set, gets the whole command line after a failure has been reported.
  std::function<void(const std::vector<std::string>&)> after_failure = {};
};

}  // namespace stint::cli
