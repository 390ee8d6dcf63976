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

inline bool is_in_library_folder(std::string_view path) {
  return starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"});
}

// Whether the file is from one of the system's packages.
inline bool is_installed(std::string_view path) {
  return is_in_library_folder(path) ||
         starts_with_any(path, {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/libexec/"});
}

// The C or C++ library, or the loader.
inline bool is_runtime_module(std::string_view path) {
  return starts_with_any(file_name(path), {"ld-linux", "libc.so", "libm.so", "libstdc++.so",
                                           "libgcc_s.so", "libc++.so", "libc++abi.so"});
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

// The kernel's code in each process has no file, and so no module.
inline bool is_vdso(const Function& function) {
  return starts_with_any(function.name, {"linux-vdso.", "[vdso]"});
}

// Code that works on behalf of whoever calls it.
inline bool is_in_c_library(const Function& function) {
  return starts_with_any(file_name(function.module), {"libc.", "libpthread."}) || is_vdso(function);
}

}  // namespace stint
