#include "record/output_names.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "format/rank.h"
#include "record/process.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/links.h"
#include "support/output_file.h"
#include "support/text.h"

namespace stint {

namespace {

std::string stem_for(const std::string& program) {
  constexpr std::size_t kLongestStem = 100;
  // The name is printed in commands for the user to paste.
  std::string stem = std::filesystem::path(program).filename().string().substr(0, kLongestStem);
  std::ranges::replace_if(
      stem,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '+'; },
      '_');
  if (stem.empty() || stem.front() == '.' || stem.front() == '-') stem.insert(0, "run");
  if (const auto rank = launcher_rank()) stem += fmt::format(".rank{}", *rank);
  return stem;
}

bool claim(const std::string& name) {
  if (Descriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) return true;
  if (errno != EEXIST) throw errno_error(name, "write");
  return false;
}

}  // namespace

std::string name_for_process(std::string_view pattern, int pid) {
  return absl::StrReplaceAll(std::string(pattern), {{"%p", std::to_string(pid)}});
}

std::string name_for_rank(const std::string& pattern) {
  const std::optional<std::uint32_t> rank = launcher_rank();
  if (pattern.find("%r") != std::string::npos) {
    return absl::StrReplaceAll(pattern, {{"%r", std::to_string(rank.value_or(0))}});
  }
  std::filesystem::path path = pattern;
  std::error_code absent;
  if (!rank || !path.has_filename() || pattern == "-" || is_other(path, absent)) return pattern;
  return path.replace_extension(fmt::format("rank{}{}", *rank, path.extension().string()));
}

std::string claim_new_name(const std::string& program) {
  const std::string stem = stem_for(program);
  for (unsigned number = 1;; ++number) {
    std::string name = number == 1 ? stem + ".stint" : fmt::format("{}.{}.stint", stem, number);
    if (claim(name)) return name;
  }
}

std::string claim_snapshot_name(const std::string& output, const std::string& program,
                                unsigned& number) {
  const std::string stem = output.empty() || std::filesystem::is_other(output)
                               ? stem_for(program)
                               : std::string(absl::StripSuffix(output, ".stint"));
  while (true) {
    std::string name = fmt::format("{}.snapshot-{}.stint", stem, ++number);
    if (claim(name)) return name;
  }
}

void check_destination(const std::string& pattern, const std::string& program) {
  if (const auto descriptor = descriptor_named(pattern)) {
    throw Error("{}: {} belongs to the program; name a file or a named pipe", printable(pattern),
                descriptor == STDOUT_FILENO ? "standard output" : "this descriptor");
  }
  if (would_replace(pattern, find_program(program))) {
    throw Error("{}: writing there would replace the program", printable(pattern));
  }
  if (pattern.empty()) {
    if (access(".", W_OK) != 0)
      throw errno_error(std::filesystem::current_path().string(), "write");
  } else if (!std::filesystem::is_fifo(pattern)) {  // Opening a pipe twice would end its reader.
    const OutputFile trial(name_for_process(pattern, getpid()));
  }
}

}  // namespace stint
