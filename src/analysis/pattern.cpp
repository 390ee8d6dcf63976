#include "analysis/pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <string_view>

#include "support/cpp_names.h"

namespace stint {
namespace {

bool matches_from(Patterns patterns, const std::string& text, std::size_t start) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == std::string_view(text).substr(start) ||
           fnmatch(pattern.c_str(), text.c_str() + start, 0) == 0;
  });
}

bool matches_any_tail(Patterns patterns, const std::string& text, std::string_view separator) {
  std::size_t start = 0;
  while (!matches_from(patterns, text, start)) {
    start = text.find(separator, start);
    if (start == std::string::npos) return false;
    start += separator.size();
  }
  return true;
}

}  // namespace

bool matches_text(Patterns patterns, const std::string& text) {
  return matches_from(patterns, text, 0);
}

bool matches_name(Patterns patterns, const std::string& name) {
  return !patterns.empty() &&
         (matches_text(patterns, name) || matches_any_tail(patterns, bare_name(name), "::"));
}

bool matches_path(Patterns patterns, const std::string& path) {
  return !patterns.empty() && !path.empty() && matches_any_tail(patterns, path, "/");
}

}  // namespace stint
