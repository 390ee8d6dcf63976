// Calls every entry point once, each from its own function and with a size of its own.
#include <malloc.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>

#include "site.h"

constexpr std::align_val_t kWide{256};

static void* aligned(void* block, std::uintptr_t alignment) {
  CHECK(reinterpret_cast<std::uintptr_t>(keep(block)) % alignment == 0);
  return block;
}

#define CASE(name, statement) \
  SITE void by_##name() {     \
    statement;                \
    keep(nullptr);            \
  }

CASE(malloc, free(keep(malloc(101))))
CASE(calloc, free(keep(calloc(2, 51))))
CASE(realloc, free(keep(realloc(keep(nullptr), 103))))
CASE(reallocarray, free(keep(reallocarray(keep(nullptr), 2, 52))))
CASE(memalign, free(aligned(memalign(256, 105), 256)))
CASE(aligned_alloc, free(aligned(aligned_alloc(128, 128), 128)))
CASE(posix_memalign, void* block; CHECK(posix_memalign(&block, 256, 107) == 0);
     free(aligned(block, 256)))
CASE(valloc, free(aligned(valloc(108), 4096)))
CASE(strdup, free(keep(strdup(static_cast<char*>(keep(const_cast<char*>("12345")))))))
CASE(strndup, free(keep(strndup(static_cast<char*>(keep(const_cast<char*>("12345"))), 3))))
CASE(new, operator delete(keep(operator new(111))))
CASE(new_array, operator delete[](keep(operator new[](112))))
CASE(nothrow, operator delete(keep(operator new(113, std::nothrow)), std::nothrow))
CASE(aligned_new, operator delete(aligned(operator new(114, kWide), 256), kWide))
CASE(aligned_array, operator delete[](aligned(operator new[](115, kWide, std::nothrow), 256),
                                      kWide))
CASE(sized_delete, operator delete(keep(operator new(116)), 116))
CASE(empty_new, operator delete(keep(operator new(0))))

static void* reserve;

SITE void give_up_reserve() {
  free(reserve);
  std::puts("handler");
  std::set_new_handler(nullptr);
}

SITE void run_out_of_memory() {
  const auto huge = reinterpret_cast<std::size_t>(keep(reinterpret_cast<void*>(SIZE_MAX / 4)));
  reserve = malloc(117);
  std::set_new_handler(give_up_reserve);
  try {
    keep(operator new(huge));
  } catch (const std::bad_alloc&) {
    std::puts("bad_alloc");
  }
  CHECK(keep(operator new[](huge, std::nothrow)) == nullptr);
}

int main(int argc, char**) {
  if (argc > 1) run_out_of_memory();
  for (const auto run :
       {by_malloc, by_calloc, by_realloc, by_reallocarray, by_memalign, by_aligned_alloc,
        by_posix_memalign, by_valloc, by_strdup, by_strndup, by_new, by_new_array, by_nothrow,
        by_aligned_new, by_aligned_array, by_sized_delete, by_empty_new}) {
    run();
  }
  std::printf("%zu usable\n", malloc_usable_size(keep(malloc(1))));
}
