#pragma once

#include <string>
#include <string_view>

namespace stint {

// JSON text with its strings made valid, since many tracers print names as they are. Control
// characters and stray backslashes are escaped; invalid UTF-8 and lone surrogates become U+FFFD.
std::string repair_json_strings(std::string_view json);

}  // namespace stint
