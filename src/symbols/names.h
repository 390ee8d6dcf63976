// What the name of a symbol says.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "symbols/symbol.h"

namespace stint {

// As `c++filt --no-recurse-limit` prints it.
std::string demangle(std::string_view name);

// The name of a symbol, less what compilers and linkers append to a function's name.
struct SymbolName {
  explicit SymbolName(std::string_view symbol);

  std::string_view base;
  // What link-time optimisation added to tell statics of one name apart, as in ".lto_priv.1".
  std::string_view private_suffix;
  Symbol::Part part = Symbol::Part::whole;
  bool clone = false;
  bool old_version = false;  // "name@VERSION", as opposed to the default "name@@VERSION".
};

// If `base` names the body of an OpenMP region, the symbol of the function that it was cut from.
// That is empty with clang before version 17, which does not tell.
std::optional<std::string_view> openmp_parent(std::string_view base);

// False only if the language guarantees that all functions with this symbol name are one.
bool may_have_namesakes(std::string_view base);

}  // namespace stint
