#pragma once

#include <cstddef>
#include <cstdint>

namespace stint::runtime {

using Address = std::uintptr_t;

// The smallest page. An aarch64 kernel's may be larger.
inline constexpr std::size_t kPageBytes = 4096;
inline constexpr std::size_t kWordBytes = sizeof(Address);

template <typename T>
Address address_of(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

inline Address word_at(Address address) { return *reinterpret_cast<const Address*>(address); }

// The address of the thread's control block, which glibc puts at the top of its stack.
inline Address thread_pointer() { return address_of(__builtin_thread_pointer()); }

}  // namespace stint::runtime
