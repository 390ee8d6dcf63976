#include "analysis/system_code.h"

#include <filesystem>
#include <string>

#include "model/libraries.h"
#include "support/cpp_names.h"

namespace stint {
namespace {

bool is_system_path(std::string_view path) {
  // Clang names its library's headers by way of /usr/bin/../lib/gcc.
  std::string normal;
  if (path.find("..") != std::string_view::npos) {
    path = normal = std::filesystem::path(path).lexically_normal();
  }
  return path.find("/include/c++/") != std::string_view::npos || is_in_library_folder(path) ||
         starts_with_any(path, {"/usr/include/", "/usr/local/include/"});
}

}  // namespace

bool is_standard_name(std::string_view name) {
  return starts_with_any(bare_name(name), {"std::", "__gnu_cxx::", "__cxxabiv1::"});
}

bool is_system_code(const Function& function) {
  return function.kind == FunctionKind::function &&
         (is_system_path(function.module) || is_system_path(function.file) ||
          is_standard_name(function.name) || is_vdso(function));
}

bool is_library_frame(const HeapFrame& frame) {
  return is_system_path(frame.file) || is_runtime_module(frame.module);
}

}  // namespace stint
