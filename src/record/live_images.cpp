#include "record/live_images.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "format/raw.h"
#include "record/process.h"
#include "store/raw_image.h"
#include "support/descriptor.h"

namespace stint {
namespace {

// A mapping holds its file's lock, also in a child that has no file of its own yet.
bool is_mapped(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && flock(file.get(), LOCK_EX | LOCK_NB) != 0;
}

}  // namespace

bool LiveImages::has_reached_exit(pid_t pid) const {
  const std::string prefix = std::to_string(pid) + "-";
  return std::ranges::any_of(image_files(folder_), [&](const std::filesystem::path& path) {
    return path.filename().string().starts_with(prefix) && read_image_header(path).end != 0;
  });
}

bool LiveImages::any_running_except(pid_t pid) const {
  const std::vector<std::filesystem::path> files = image_files(folder_);
  const bool is_excepted_alive = pid != 0 && is_running(pid);
  // Process ids cover the moment of an exec, when nothing is mapped.
  const auto is_other_running = [pid](pid_t other) {
    return other != pid && other > 0 && is_running(other);
  };
  const auto is_in_use = [&](const std::filesystem::path& path) {
    const raw::Image header = read_image_header(path);
    const bool is_excepted = header.pid == pid && is_excepted_alive;
    return (!is_excepted && is_mapped(path)) || is_other_running(header.last_spawned) ||
           (header.exec_time != 0 && is_other_running(header.pid));
  };
  return std::ranges::any_of(files, is_in_use) || image_files(folder_).size() != files.size();
}

}  // namespace stint
