#include "runtime/heap/allocator.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "runtime/memory.h"
#include "runtime/next_symbol.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kPoolHeaderBytes = alignof(std::max_align_t);
std::atomic<std::size_t> pool_used;

class LookingUp {
 public:
  LookingUp() : errno_(errno) { is_looking_up = true; }
  LookingUp(const LookingUp&) = delete;
  LookingUp& operator=(const LookingUp&) = delete;
  ~LookingUp() {
    // A failed search leaves a message that the program must not find. The second call frees it.
    while (dlerror() != nullptr) {
    }
    is_looking_up = false;
    errno = errno_;
  }

 private:
  int errno_;
};

Dl_info library_of(const void* symbol) {
  Dl_info library{};
  dladdr(symbol, &library);
  return library;
}

const void* next_library_with(const char* name) {
  return library_of(dlsym(RTLD_NEXT, name)).dli_fbase;
}

// The definition that comes before stint's in the search order, or null.
const void* earlier_definition(const char* name) {
  const void* first = dlsym(RTLD_DEFAULT, name);
  Dl_info library{};
  void* entry = nullptr;
  if (dladdr1(first, &library, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) return nullptr;
  // An executable that takes a function's address lists it as undefined, but with an address.
  const bool defines = static_cast<const Elf64_Sym*>(entry)->st_shndx != SHN_UNDEF;
  return defines && library.dli_fbase != library_of(pool).dli_fbase ? first : nullptr;
}

bool is_new_just_malloc() {
  static constexpr const char* kReplaceable[] = {"_Znwm",  "_Znam",   "_ZdlPv",
                                                 "_ZdaPv", "_ZdlPvm", "_ZnwmSt11align_val_t"};
  const void* standard = next_library_with("_ZSt15get_new_handlerv");
  const void* with_malloc = next_library_with("malloc");
  return std::ranges::all_of(kReplaceable, [&](const char* name) {
    const void* next = next_library_with(name);
    return earlier_definition(name) == nullptr &&
           (next == nullptr || next == standard || next == with_malloc);
  });
}

template <typename Function>
void find_next(Function*& function, const char* name) {
  function = next_symbol<Function>(name);
}

}  // namespace

Allocator allocator;
bool allocator_is_found;
constinit thread_local bool is_looking_up;
alignas(std::max_align_t) std::byte pool[kPoolBytes];

// The first call comes before any second thread, whose creation allocates.
void find_allocator() {
  if (allocator_is_found || is_looking_up) return;
  const LookingUp looking_up;
  find_next(allocator.malloc, "malloc");
  find_next(allocator.free, "free");
  find_next(allocator.calloc, "calloc");
  find_next(allocator.realloc, "realloc");
  find_next(allocator.reallocarray, "reallocarray");
  find_next(allocator.memalign, "memalign");
  find_next(allocator.posix_memalign, "posix_memalign");
  find_next(allocator.aligned_alloc, "aligned_alloc");
  find_next(allocator.valloc, "valloc");
  find_next(allocator.pvalloc, "pvalloc");
  find_next(allocator.strdup, "strdup");
  find_next(allocator.strndup, "strndup");

  const void* earlier = earlier_definition("malloc");
  const Dl_info library = library_of(earlier != nullptr ? earlier : dlsym(RTLD_NEXT, "malloc"));
  if (next_library_with("malloc_usable_size") == library.dli_fbase) {
    find_next(allocator.usable_size, "malloc_usable_size");
  }
  allocator.path = library.dli_fname != nullptr ? library.dli_fname : "";
  allocator.is_glibc = next_library_with("gnu_get_libc_version") == library.dli_fbase;
  // A sanitizer must get each call as the program made it, to find those that do not match.
  allocator.malloc_is_hidden =
      earlier != nullptr ||
      next_library_with("__sanitizer_get_allocated_size") == library.dli_fbase;
  allocator.new_is_malloc = !allocator.malloc_is_hidden && is_new_just_malloc();
  allocator_is_found = true;
}

void* allocate_from_pool(std::size_t bytes) {
  if (bytes > kPoolBytes) return nullptr;
  const std::size_t taken = kPoolHeaderBytes + round_up(bytes + 1, kPoolHeaderBytes);
  const std::size_t offset = pool_used.fetch_add(taken);
  if (offset + taken > kPoolBytes) return nullptr;
  *reinterpret_cast<std::size_t*>(pool + offset) = bytes;
  return pool + offset + kPoolHeaderBytes;
}

std::size_t size_in_pool(const void* block) {
  return word_at(address_of(block) - kPoolHeaderBytes);
}

void* hidden_symbol(const char* name, Address caller) {
  const LookingUp looking_up;
  if (void* next = dlsym(RTLD_NEXT, name)) return next;
  const char* path = library_of(reinterpret_cast<void*>(caller)).dli_fname;
  for (const char* library : {path, "libstdc++.so.6", "libc++.so.1"}) {
    void* handle = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (handle == nullptr) continue;
    void* found = dlsym(handle, name);
    dlclose(handle);
    if (found != nullptr && library_of(found).dli_fbase != library_of(pool).dli_fbase) return found;
  }
  return nullptr;
}

}  // namespace stint::runtime
