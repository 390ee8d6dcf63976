#include "report/profile/source_text.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace stint {

std::vector<std::string> SourceText::read(const std::string& file) {
  constexpr off_t kLargestSource = off_t{64} << 20;
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
      status.st_size > kLargestSource) {
    return {};
  }
  if (recorded_ != 0 && status.st_mtime > recorded_) {
    add_warning(warnings_, "source_changed", 1,
                fmt::format("{} is newer than the recording, so its text is not shown.", file));
    return {};
  }
  std::vector<std::string> lines;
  std::ifstream in(file);
  for (std::string text; std::getline(in, text);) {
    absl::StripAsciiWhitespace(&text);
    std::ranges::replace(text, '\t', ' ');
    lines.push_back(text);
  }
  return lines;
}

std::string SourceText::line(std::string_view file, std::uint32_t number) {
  auto known = files_.find(file);
  if (known == files_.end()) known = files_.emplace(file, read(std::string(file))).first;
  return number >= 1 && number <= known->second.size() ? known->second[number - 1] : "";
}

}  // namespace stint
