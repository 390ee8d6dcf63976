#include "record/waiting/remote_memory.h"

#include <sys/uio.h>

#include <algorithm>
#include <cstring>

namespace stint {

void RemoteMemory::attach(pid_t thread) {
  thread_ = thread;
  pages_.clear();
}

std::vector<std::uint8_t> RemoteMemory::copy(std::uintptr_t address, std::size_t size) const {
  std::vector<std::uint8_t> bytes(size);
  const iovec here{bytes.data(), size};
  const iovec there{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  bytes.resize(std::max<ssize_t>(process_vm_readv(thread_, &here, 1, &there, 1, 0), 0));
  return bytes;
}

bool RemoteMemory::read(std::uintptr_t address, std::uintptr_t& word) {
  constexpr std::size_t kPageBytes = 4096;
  const std::size_t offset = address % kPageBytes;
  const auto [page, is_new] = pages_.try_emplace(address - offset);
  if (is_new) page->second = copy(page->first, kPageBytes);
  if (offset + sizeof word > page->second.size()) return false;
  std::memcpy(&word, &page->second[offset], sizeof word);
  return true;
}

}  // namespace stint
