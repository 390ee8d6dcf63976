#include "cli/input.h"

#include "support/error.h"
#include "support/mapped_file.h"

namespace stint::cli {

std::vector<Option> input_options(InputOptions& options) {
  return {{"--input-format", &options.format, "Read FILE as this format", "FORMAT"}};
}

Profile load_profile(const std::string& path, const InputOptions& /*options*/) {
  const MappedFile file(path);
  throw Error("{}: offset 0: not a format that stint reads", path);
}

}  // namespace stint::cli
