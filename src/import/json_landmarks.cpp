#include "import/json_landmarks.h"

#include <optional>

namespace stint {
namespace {

// The "{" that is still open at the end of a text, which must end outside any string.
std::optional<std::size_t> open_brace(std::string_view text) {
  bool in_string = false;
  std::size_t closed = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == '"') {
      const std::size_t backslashes = at - (text.substr(0, at).find_last_not_of('\\') + 1);
      if (backslashes % 2 == 0) in_string = !in_string;
    } else if (!in_string && text[at] == '}') {
      ++closed;
    } else if (!in_string && text[at] == '{' && closed-- == 0) {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::size_t> objects_with_key(std::string_view json, std::string_view quoted_key) {
  std::vector<std::size_t> starts;
  std::size_t previous = 0;
  for (std::size_t key = 0; (key = json.find(quoted_key, key + 1)) != json.npos;) {
    const std::size_t colon = json.find_first_not_of(" \t\r\n", key + quoted_key.size());
    if (colon == json.npos || json[colon] != ':') continue;
    if (const auto brace = open_brace(json.substr(previous, key - previous))) {
      starts.push_back(previous + *brace);
    }
    previous = key;
  }
  return starts;
}

}  // namespace stint
