#include "store/growing_image.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/descriptor.h"
#include "support/error.h"

namespace stint {

GrowingImage::GrowingImage(const std::string& path, bool is_writable) {
  const Descriptor file(open(path.c_str(), (is_writable ? O_RDWR : O_RDONLY) | O_CLOEXEC));
  void* mapping = mmap(nullptr, raw::kHeaderBytes, PROT_READ | (is_writable ? PROT_WRITE : 0),
                       MAP_SHARED, file.get(), 0);
  if (!file || mapping == MAP_FAILED) throw errno_error(path, "map");
  bytes_ = static_cast<char*>(mapping);
  mapped_bytes_ = raw::kHeaderBytes;
  file_bytes_ = static_cast<std::size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0));
  used_bytes_ = std::min(file_bytes_, raw::kHeaderBytes);
}

GrowingImage::~GrowingImage() { munmap(bytes_, mapped_bytes_); }

bool GrowingImage::grow(std::size_t wanted) {
  if (file_bytes_ < raw::kHeaderBytes) return false;
  const std::size_t used =
      std::min(file_bytes_, current_value(reinterpret_cast<raw::Image*>(bytes_)->used_bytes));
  if (wanted > used) return false;
  if (used > mapped_bytes_) {
    void* mapping = mremap(bytes_, mapped_bytes_, 2 * used, MREMAP_MAYMOVE);
    if (mapping == MAP_FAILED) throw errno_error("a raw recording", "map");
    bytes_ = static_cast<char*>(mapping);
    mapped_bytes_ = 2 * used;
  }
  used_bytes_ = used;
  return true;
}

}  // namespace stint
