#pragma once

#include <span>
#include <string>

namespace stint {

// Patterns are shell globs, and a pattern also matches the text that it spells.
using Patterns = std::span<const std::string>;

bool matches_text(Patterns patterns, const std::string& text);

// The whole name, or its bare form with or without its namespaces: "find" and "ns::*" both match
// "int ns::Table<int>::find(char) const".
bool matches_name(Patterns patterns, const std::string& name);

// The whole path, or its last components.
bool matches_path(Patterns patterns, const std::string& path);

}  // namespace stint
