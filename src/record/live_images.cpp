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

template <typename Predicate>
bool any_image(const std::filesystem::path& folder, Predicate predicate) {
  return std::ranges::any_of(image_files(folder), [&](const std::filesystem::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    raw::Image header{};
    return read(file.get(), &header, sizeof(header)) > 0 && predicate(header, file);
  });
}

}  // namespace

bool LiveImages::has_reached_exit(pid_t pid) const {
  return any_image(folder_, [pid](const raw::Image& header, const Descriptor&) {
    return header.pid == pid && header.end != 0;
  });
}

// A mapping holds its file's lock, also in a child that has no file of its own yet. Process ids
// cover the moment of an exec, when nothing is mapped.
bool LiveImages::any_running_except(pid_t pid) const {
  const std::size_t known_files = image_files(folder_).size();
  const auto is_other_running = [pid](pid_t other) {
    return other != pid && other > 0 && is_running(other);
  };
  const bool is_excepted_alive = pid != 0 && is_running(pid);
  return any_image(folder_,
                   [&](const raw::Image& header, const Descriptor& file) {
                     const bool is_excepted = header.pid == pid && is_excepted_alive;
                     return (!is_excepted && flock(file.get(), LOCK_EX | LOCK_NB) != 0) ||
                            (header.exec_time != 0 && is_other_running(header.pid)) ||
                            is_other_running(header.last_spawned);
                   }) ||
         image_files(folder_).size() != known_files;
}

}  // namespace stint
