#include "support/links.h"

#include <unistd.h>

#include <charconv>

namespace stint {
namespace {

bool holds_own_descriptors(const std::filesystem::path& folder) {
  std::error_code absent;
  return folder == std::filesystem::canonical("/proc/self/fd", absent) && !absent;
}

}  // namespace

std::filesystem::path end_of_links(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code absent;
  for (int links = 0; links < kMostLinks; ++links) {
    const auto folder = weakly_canonical(absolute(path, absent).parent_path(), absent);
    path = folder / path.filename();
    if (holds_own_descriptors(folder) || !is_symlink(path, absent)) break;
    path = folder / read_symlink(path, absent);
  }
  return path;
}

std::optional<int> descriptor_named(const std::string& path) {
  if (path == "-") return STDOUT_FILENO;
  const std::filesystem::path end = end_of_links(path);
  const std::string name = end.filename();
  int descriptor = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  const bool is_one =
      error == std::errc{} && *stop == '\0' && holds_own_descriptors(end.parent_path());
  return is_one ? std::optional(descriptor) : std::nullopt;
}

bool would_replace(const std::string& output, const std::string& other) {
  std::error_code absent;
  if (output.empty() || other.empty() || std::filesystem::is_other(output, absent)) return false;
  return std::filesystem::equivalent(output, other, absent) ||
         end_of_links(output) == end_of_links(other);
}

}  // namespace stint
