#pragma once

#include <dlfcn.h>

#include <atomic>

namespace stint::runtime {

// The definition that one of the runtime's wrappers hides. dlsym may lock and allocate, so anything
// that is needed in a signal handler must be looked up at start.
template <typename Function>
Function* next_symbol(const char* name, const char* version = nullptr) {
  // Before glibc 2.36, RTLD_NEXT finds the oldest of several versions.
  return reinterpret_cast<Function*>(version != nullptr ? dlvsym(RTLD_NEXT, name, version)
                                                        : dlsym(RTLD_NEXT, name));
}

// The same, looked up at the first call.
template <typename Function>
struct NextSymbol {
  const char* name;
  const char* version = nullptr;
  std::atomic<Function*> function = nullptr;

  template <typename... Args>
  auto operator()(Args... args) {
    if (function == nullptr) function = next_symbol<Function>(name, version);
    return function.load()(args...);
  }
};

}  // namespace stint::runtime
