#include "cli/output_options.h"

namespace stint::cli {

std::string OutputOptions::format() const {
  if (!asked_format.empty()) return asked_format;
  for (const std::string& name : formats) {
    if (path.ends_with(name == "markdown" ? ".md" : '.' + name)) return name;
  }
  return "text";
}

std::vector<Option> output_options(OutputOptions& to) {
  return {{"--format", &to.asked_format, "What to write, if not what the extension of OUT says",
           "FORMAT", to.formats},
          {"-o,--output", &to.path, "Write here instead of to standard output", "OUT"}};
}

}  // namespace stint::cli
