#include "support/temporary_file.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/error.h"

namespace stint {

void TemporaryFile::append(std::string_view bytes) {
  if (!file_) {
    if (folder_.empty()) folder_ = std::filesystem::temp_directory_path();
    std::string path = folder_ + "/stint-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_) throw errno_error(path, "create a temporary file (TMPDIR chooses the folder)");
    unlink(path.c_str());
  }
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) throw errno_error("TMPDIR", "write a temporary file");
    bytes.remove_prefix(static_cast<std::size_t>(written));
    size_ += static_cast<std::uint64_t>(written);
  }
}

void TemporaryFile::read(std::uint64_t offset, std::span<char> target) const {
  const ssize_t count =
      pread(file_.get(), target.data(), target.size(), static_cast<off_t>(offset));
  if (count != std::ssize(target)) throw errno_error("TMPDIR", "read a temporary file");
}

}  // namespace stint
