#include "support/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "support/error.h"
#include "support/links.h"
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

std::array<char, PATH_MAX> unfinished_path;

void remove_unfinished_and_end(int signal) {
  unlink(unfinished_path.data());
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// Ctrl-C during a long export must not leave gigabytes in a hidden file.
void remove_if_interrupted(const std::string& path) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present {};
    sigaction(signal, nullptr, &present);
    // The collector, which alone writes files on several threads, ignores these signals.
    if (present.sa_handler != SIG_DFL && present.sa_handler != remove_unfinished_and_end) continue;
    unfinished_path[path.copy(unfinished_path.data(), unfinished_path.size() - 1)] = '\0';
    std::signal(signal, remove_unfinished_and_end);
  }
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  const std::optional<int> descriptor = descriptor_named(path_);
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_.empty() || path_ == "-") {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (descriptor) {
    file_ = Descriptor(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists ? access(path_.c_str(), W_OK) == 0 : errno == ENOENT) {
    // Renaming over a symbolic link would replace the link and leave its target stale.
    if (std::error_code absent; std::filesystem::is_symlink(path_, absent))
      path_ = end_of_links(path_);
    temporary_ = std::filesystem::path(path_).replace_filename(".stint-XXXXXX");
    file_ = Descriptor(mkostemp(temporary_.data(), O_CLOEXEC));
    remove_if_interrupted(temporary_);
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
