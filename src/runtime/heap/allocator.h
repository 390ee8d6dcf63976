// The allocator that the program would use without stint.
#pragma once

#include <cstddef>

#include "runtime/cpu.h"

namespace stint::runtime {

struct Allocator {
  void* (*malloc)(std::size_t);
  void (*free)(void*);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  void* (*reallocarray)(void*, std::size_t, std::size_t);
  void* (*memalign)(std::size_t, std::size_t);
  int (*posix_memalign)(void**, std::size_t, std::size_t);
  void* (*aligned_alloc)(std::size_t, std::size_t);
  void* (*valloc)(std::size_t);
  void* (*pvalloc)(std::size_t);
  char* (*strdup)(const char*);
  char* (*strndup)(const char*, std::size_t);
  std::size_t (*usable_size)(void*);  // Null unless it comes from the same library as malloc.

  const char* path;
  bool is_glibc;
  bool malloc_is_hidden;
  // Whether the C++ operators are the standard library's or the allocator's, and so just malloc
  // and free under other names.
  bool new_is_malloc;
};

// Filled in by find_allocator().
extern Allocator allocator;

// From the chunk's header. malloc_usable_size also reads that of the next chunk, and so misses the
// cache where the program would not.
inline std::size_t usable_size_in_glibc(const void* block) {
  constexpr Address kIsMapped = 2;
  constexpr Address kFlags = 7;
  const Address header = word_at(address_of(block) - kWordBytes);
  return (header & ~kFlags) - ((header & kIsMapped) != 0 ? 2 : 1) * kWordBytes;
}

// Does nothing after its first call.
void find_allocator();
extern bool allocator_is_found;

// Set while this thread looks up a symbol. What it allocates meanwhile is stint's, and comes from
// the pool.
extern constinit thread_local bool is_looking_up;
void* allocate_from_pool(std::size_t bytes);

inline constexpr std::size_t kPoolBytes = std::size_t{64} * 1024;
extern std::byte pool[kPoolBytes];
inline bool is_from_pool(const void* block) {
  return address_of(block) - address_of(pool) < kPoolBytes;
}
std::size_t size_in_pool(const void* block);

// The definition that the code at `caller` would reach without stint, or null. It may lie in a
// library that only a plugin can see.
void* hidden_symbol(const char* name, Address caller);

}  // namespace stint::runtime
