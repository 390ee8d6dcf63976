#include "runtime/memory.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include <cerrno>

#include "runtime/lock.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{256} * 1024;
constexpr std::size_t kCacheLineBytes = 64;

// Kept in the chunk itself, so that a fork in mid-allocation sees a consistent state.
struct alignas(kCacheLineBytes) Chunk {
  std::size_t used;
};
Chunk* current_chunk;

}  // namespace

void* map_pages(std::size_t bytes) {
  const long address = system_call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

void* allocate_bytes(std::size_t bytes) {
  bytes = round_up(bytes, kCacheLineBytes);
  if (bytes > kChunkBytes / 8) return map_pages(bytes);

  const Lock lock;
  if (current_chunk == nullptr || sizeof(Chunk) + current_chunk->used + bytes > kChunkBytes) {
    auto* chunk = static_cast<Chunk*>(map_pages(kChunkBytes));
    if (chunk == nullptr) return nullptr;
    current_chunk = chunk;
  }
  void* block = reinterpret_cast<std::byte*>(current_chunk + 1) + current_chunk->used;
  current_chunk->used += bytes;
  return block;
}

bool is_readable(Address address) {
  // This reads the mask before it rejects the invalid first argument, and so changes nothing.
  const Address word = address / kWordBytes * kWordBytes;
  return word != 0 && system_call(SYS_rt_sigprocmask, -1, word, nullptr, kWordBytes) != -EFAULT;
}

bool is_writable(Address address) {
  // This ORs zero into the word, atomically.
  const int no_waiters = 0;
  return system_call(SYS_futex, &no_waiters, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                     address / kWordBytes * kWordBytes,
                     FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

}  // namespace stint::runtime
