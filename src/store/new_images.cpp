#include "store/new_images.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>

#include <cinttypes>
#include <cstdio>
#include <memory>
#include <mutex>

#include "store/raw_image.h"
#include "support/descriptor.h"

namespace stint {

// A directory_iterator would make a path of each of the thousands of names that are known already.
std::vector<std::filesystem::path> NewImages::take() {
  std::vector<std::filesystem::path> files;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(folder_.c_str()), closedir);
  if (!folder) return files;
  while (const dirent* entry = readdir(folder.get())) {
    if (std::string_view(entry->d_name).ends_with(raw::kImageSuffix) &&
        seen_.emplace(absl::string_view(entry->d_name)).second) {
      files.push_back(folder_ / entry->d_name);
    }
  }
  return files;
}

// Every mapping that the runtime makes holds the file's lock.
bool is_in_use(const std::filesystem::path& image) {
  // Or one thread would take another's trial of the lock for a program.
  static std::mutex one_trial;
  const std::scoped_lock lock(one_trial);
  const Descriptor file(open(image.c_str(), O_RDONLY | O_CLOEXEC));
  return file && flock(file.get(), LOCK_EX | LOCK_NB) != 0;
}

// The runtime takes the lock before it writes the header.
bool has_ended(const std::filesystem::path& image) {
  return read_image_header(image).magic == raw::kImageMagic && !is_in_use(image);
}

std::optional<std::pair<int, std::uint64_t>> pid_and_start_of(const std::filesystem::path& image) {
  int pid = 0;
  std::uint64_t start = 0;
  if (std::sscanf(image.filename().c_str(), "%d-%" SCNu64, &pid, &start) != 2) return std::nullopt;
  return std::pair(pid, start);
}

}  // namespace stint
