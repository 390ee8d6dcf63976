// The libraries whose time is not the program's own work.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "model/function.h"

namespace stint {

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

inline bool is_in_mpi(const Function& function) {
  return starts_with_any(function.name, {"MPI_", "PMPI_"}) ||
         starts_with_any(file_name(function.module),
                         {"libmpi.", "libmpi_", "libmpich", "libopen-pal.", "mca_"});
}

inline bool is_in_openmp_runtime(const Function& function) {
  return starts_with_any(function.name, {"GOMP_", "gomp_", "__kmp"}) ||
         starts_with_any(file_name(function.module), {"libgomp.", "libomp.", "libiomp5."});
}

// Code that works on behalf of whoever calls it.
inline bool is_in_c_library(const Function& function) {
  return starts_with_any(file_name(function.module), {"libc.", "libpthread."}) ||
         starts_with_any(function.name, {"linux-vdso.", "[vdso]"});
}

}  // namespace stint
