#pragma once

#include <atomic>

#include "runtime/linking.h"

namespace stint::runtime {

// The definition that one of the runtime's wrappers hides. dlsym may lock and allocate, so anything
// that is needed in a signal handler must be looked up at start.
template <typename Function>
Function* next_symbol(const char* name, const char* version = nullptr) {
  return reinterpret_cast<Function*>(find_next_symbol(name, version));
}

// The same, looked up by load() or the first call, which may come before the runtime has started.
template <typename Function>
struct NextSymbol {
  const char* name;
  const char* version = nullptr;
  std::atomic<Function*> function = nullptr;

  Function* load() {
    if (function == nullptr) function = next_symbol<Function>(name, version);
    return function;
  }

  template <typename... Args>
  auto operator()(Args... args) {
    return load()(args...);
  }
};

}  // namespace stint::runtime
