#include "support/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "support/error.h"
#include "support/progress.h"

namespace stint {
namespace {

mode_t default_file_mode() {
  // Read once: two threads that swapped it at the same time could leave it 0.
  static const mode_t mask = [] {
    const mode_t present = umask(0);
    umask(present);
    return present;
  }();
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_.empty() || path_ == "-") {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    // Renaming over a symbolic link would replace the link and leave its target stale.
    if (exists && std::filesystem::is_symlink(path_)) path_ = std::filesystem::canonical(path_);
    temporary_ = std::filesystem::path(path_).replace_filename(".stint-XXXXXX");
    file_ = Descriptor(mkostemp(temporary_.data(), O_CLOEXEC));
    if (file_) fchmod(file_.get(), exists ? existing.st_mode & 0777 : default_file_mode());
  }
  if (!file_) throw errno_error(path_, "write");
}

OutputFile OutputFile::standard_error() {
  return {"standard error", Descriptor(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))};
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::flush() {
  if (temporary_.empty()) end_progress();
  if (!file_.write_all({buffer_.data(), buffer_.size()})) throw errno_error(path_, "write");
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw errno_error(path_, "write");
  temporary_.clear();
}

}  // namespace stint
