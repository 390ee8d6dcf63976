// Shorter forms of demangled C++ names. Other names pass through them unharmed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace stint {

// "ns::Table::find" for "int ns::Table<int>::find<char>(char) const".
std::string bare_name(std::string_view name);

// Printable, and in at most `width` columns. What only the ABI needs goes first, then the innermost
// template arguments, the return type and the parameters, and last the middle of what is left.
std::string shorten_name(std::string_view name, std::size_t width);

}  // namespace stint
