#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/descriptor.h"
#include "support/error.h"

namespace stint {

MappedFile::MappedFile(const std::string& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw errno_error(path, "read");
  const auto size = std::min(static_cast<std::size_t>(status.st_size), most_bytes);
  if (size == 0) return;
  const void* data = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (data == MAP_FAILED) throw errno_error(path, "read");
  bytes_ = {static_cast<const char*>(data), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::release(std::string_view part) const {
  const auto into_page = static_cast<std::size_t>(part.data() - bytes_.data()) % getpagesize();
  madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace stint
