#include "support/temporary_file.h"

#include <fcntl.h>

#include <cstdlib>
#include <string>

#include "support/error.h"

namespace stint {

std::filesystem::path temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

void TemporaryFile::append(std::string_view bytes) {
  if (!file_) {
    if (folder_.empty()) folder_ = temporary_folder();
    std::string path = folder_ + "/stint-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_) throw errno_error(path, "create a temporary file (TMPDIR chooses the folder)");
    unlink(path.c_str());
  }
  if (!file_.write_all(bytes)) throw errno_error(folder_, "write a temporary file");
  size_ += bytes.size();
}

void TemporaryFile::read(std::uint64_t offset, std::span<char> target) const {
  const ssize_t count =
      pread(file_.get(), target.data(), target.size(), static_cast<off_t>(offset));
  if (count != std::ssize(target)) throw errno_error(folder_, "read a temporary file");
}

}  // namespace stint
