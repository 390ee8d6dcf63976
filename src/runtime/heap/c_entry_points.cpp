// The C library's allocator functions.
#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/heap/recorder.h"

namespace stint::runtime {
namespace {

using raw::HeapCode;

template <typename Allocate>
[[gnu::always_inline]] inline void* record_allocation(HeapCode code, HeapRequest request,
                                                      Allocate allocate) {
  HeapCall call(code, caller_registers());
  if (!call.is_recorded()) [[unlikely]] {
    return is_looking_up ? allocate_from_pool(request.bytes) : allocate();
  }
  return call.allocate(request, true, allocate);
}

// The largest size if it overflows, which every allocator refuses.
std::size_t array_bytes(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? ~std::size_t{0} : bytes;
}

[[gnu::always_inline]] inline void* record_resize(HeapCode code, void* old, std::size_t size) {
  if (is_from_pool(old) || (is_looking_up && old == nullptr)) [[unlikely]] {
    void* block = record_allocation(code, {size}, [=] { return allocator.malloc(size); });
    if (block != nullptr && old != nullptr) memcpy(block, old, std::min(size, size_in_pool(old)));
    return block;
  }
  HeapCall call(code, caller_registers());
  if (!call.is_recorded()) [[unlikely]] {
    return allocator.realloc(old, size);
  }
  if (old != nullptr) call.log_resize_begun(old);
  return call.allocate({size, address_of(old)}, true, [=] { return allocator.realloc(old, size); });
}

// Some allocators have their own, which never reach malloc.
template <typename Copy>
[[gnu::always_inline]] inline char* record_copy(HeapCode code, const char* text, std::size_t length,
                                                Copy copy) {
  find_allocator();
  if (is_looking_up) [[unlikely]] {
    void* block = allocate_from_pool(length + 1);
    return static_cast<char*>(block != nullptr ? memcpy(block, text, length) : nullptr);
  }
  if (allocator.malloc_is_hidden) return copy();
  return static_cast<char*>(record_allocation(code, {length + 1}, copy));
}

}  // namespace

STINT_EXPORT void* malloc(std::size_t size) noexcept {
  return record_allocation(HeapCode::malloc, {size}, [=] { return allocator.malloc(size); });
}

STINT_EXPORT void free(void* block) noexcept { record_release(HeapCode::free, block); }

STINT_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  return record_allocation(HeapCode::calloc, {size, count, array_bytes(count, size)},
                           [=] { return allocator.calloc(count, size); });
}

STINT_EXPORT void* realloc(void* old, std::size_t size) noexcept {
  return record_resize(HeapCode::realloc, old, size);
}

STINT_EXPORT void* reallocarray(void* old, std::size_t count, std::size_t size) noexcept {
  find_allocator();
  if (allocator.malloc_is_hidden) return allocator.reallocarray(old, count, size);
  return record_resize(HeapCode::reallocarray, old, array_bytes(count, size));
}

STINT_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return record_allocation(HeapCode::memalign, {size, alignment},
                           [=] { return allocator.memalign(alignment, size); });
}

STINT_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return record_allocation(HeapCode::aligned_alloc, {size, alignment},
                           [=] { return allocator.aligned_alloc(alignment, size); });
}

STINT_EXPORT int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  int error = 0;
  void* block = record_allocation(HeapCode::posix_memalign, {size, alignment}, [&] {
    void* made = nullptr;
    error = allocator.posix_memalign(&made, alignment, size);
    return made;
  });
  if (error == 0) *result = block;
  return error;
}

STINT_EXPORT void* valloc(std::size_t size) noexcept {
  return record_allocation(HeapCode::valloc, {size}, [=] { return allocator.valloc(size); });
}

STINT_EXPORT void* pvalloc(std::size_t size) noexcept {
  return record_allocation(HeapCode::pvalloc, {size}, [=] { return allocator.pvalloc(size); });
}

STINT_EXPORT char* strdup(const char* text) noexcept {
  return record_copy(HeapCode::strdup, text, strlen(text), [=] { return allocator.strdup(text); });
}

STINT_EXPORT char* strndup(const char* text, std::size_t most) noexcept {
  return record_copy(HeapCode::strndup, text, strnlen(text, most),
                     [=] { return allocator.strndup(text, most); });
}

}  // namespace stint::runtime
