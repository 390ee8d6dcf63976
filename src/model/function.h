#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stint {

using FunctionId = std::uint32_t;  // An index into Profile::functions.

enum class FunctionKind : std::uint8_t { function, scope };

// One row of a report. Different functions that share a name have an entry each.
struct Function {
  std::string name;    // Demangled and whole. Any bytes: escape it for each output.
  std::string module;  // Path of the executable or library; empty if unknown.
  std::string file;    // Where it is defined; empty if unknown.
  std::uint32_t line = 0;
  FunctionKind kind = FunctionKind::function;
  bool counted = true;  // False if it is known only from stacks, and so has no call count.
  bool operator==(const Function&) const = default;
};

// The last component of a module's or a source file's path.
inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// A position in the source, inside a function that may have been inlined.
struct SourceLine {
  std::string function;
  std::string file;  // Empty if unknown.
  std::uint32_t line = 0;
  bool operator==(const SourceLine&) const = default;
};

}  // namespace stint
