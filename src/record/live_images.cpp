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

// Nothing is mapped during an exec, so process ids cover that moment. They cannot be trusted for
// longer, since ids are reused, and differ between namespaces.
constexpr std::chrono::seconds kLongestExec(5);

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

bool LiveImages::any_running_except(pid_t pid) {
  const std::vector<std::filesystem::path> files = image_files(folder_);
  const bool is_excepted_alive = pid != 0 && is_running(pid);
  const auto is_other_running = [pid](pid_t other) {
    return other != pid && other > 0 && is_running(other);
  };
  const auto now = std::chrono::steady_clock::now();
  if (!last_seen_mapped_) last_seen_mapped_ = now;

  bool may_be_starting = false;
  for (const std::filesystem::path& path : files) {
    const raw::Image header = read_image_header(path);
    if (!(header.pid == pid && is_excepted_alive) && is_mapped(path)) {
      last_seen_mapped_ = now;
      return true;
    }
    may_be_starting = may_be_starting || is_other_running(header.last_spawned) ||
                      (header.exec_time != 0 && is_other_running(header.pid));
  }
  return (may_be_starting && now - *last_seen_mapped_ < kLongestExec) ||
         image_files(folder_).size() != files.size();
}

}  // namespace stint
