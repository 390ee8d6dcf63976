#include "record/waiting/mapped_image.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/descriptor.h"

namespace stint {

MappedImage::~MappedImage() {
  if (bytes_ != nullptr) munmap(bytes_, mapped_bytes_);
}

bool MappedImage::map() {
  const Descriptor file(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  // Touching a page that the runtime has not yet reserved could raise SIGBUS.
  raw::Magic magic{};
  if (pread(file.get(), magic.data(), magic.size(), 0) < 0 || magic != raw::kImageMagic)
    return false;
  void* bytes = mmap(nullptr, raw::kHeaderBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (bytes == MAP_FAILED) return false;
  bytes_ = static_cast<std::byte*>(bytes);
  mapped_bytes_ = raw::kHeaderBytes;
  file_bytes_ = std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0);
  return true;
}

bool MappedImage::update() {
  if (bytes_ == nullptr && !map()) return false;
  const std::size_t used = std::min(current_value(header().used_bytes), file_bytes_);
  if (used > mapped_bytes_) {
    void* bytes = mremap(bytes_, mapped_bytes_, used, MREMAP_MAYMOVE);
    if (bytes == MAP_FAILED) return true;
    bytes_ = static_cast<std::byte*>(bytes);
    mapped_bytes_ = used;
  }
  while (next_block_ + sizeof(raw::Block) <= used) {
    const raw::Block block = block_at(next_block_);
    if (block.bytes > used - next_block_ - sizeof block || block.bytes % sizeof block != 0) break;
    if (block.kind == raw::BlockKind::thread && block.bytes >= sizeof(raw::Thread)) {
      thread_blocks_.push_back(next_block_);
    }
    if (block.kind == raw::BlockKind::events) event_block_ = next_block_;
    next_block_ += sizeof block + block.bytes;
  }
  return true;
}

}  // namespace stint
