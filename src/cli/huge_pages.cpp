// Trees and their indexes are large arrays that are read at random. In huge pages, commands on them
// take a quarter less time. A virtual machine can be slow to supply such pages, which smaller
// blocks do not repay.
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

void* operator new(std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  constexpr std::size_t kSmallestHugeBlock = 8 * kHugePage;
  void* const block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  if (void* start = block;
      size >= kSmallestHugeBlock && std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
  }
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
