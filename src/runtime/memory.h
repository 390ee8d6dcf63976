// The runtime's private memory. It comes straight from the kernel, so the program's allocator never
// sees it, and is never given back, so that readers need no lock.
#pragma once

#include <cstddef>

#include "runtime/cpu.h"

namespace stint::runtime {

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

// Both give zeroed memory, or null.
void* map_pages(std::size_t bytes);
void* allocate_bytes(std::size_t bytes);

template <typename T>
T* allocate(std::size_t count = 1) {
  return static_cast<T*>(allocate_bytes(count * sizeof(T)));
}

// These ask the kernel, so that a bad address raises no signal.
bool is_readable(Address address);
bool is_writable(Address address);

}  // namespace stint::runtime
