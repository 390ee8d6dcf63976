#include "record/live_images.h"

#include <algorithm>

#include "record/process.h"
#include "store/raw_image.h"

namespace stint {
namespace {

// Nothing is mapped during an exec, so process ids cover that moment. They cannot be trusted for
// longer, since ids are reused, and differ between namespaces.
constexpr std::chrono::seconds kLongestExec(5);

}  // namespace

bool ExitWatch::has_reached_exit() {
  search_.do_if_due([&] {
    for (std::filesystem::path& path : new_images_.take()) {
      const auto name = pid_and_start_of(path);
      if (name && name->first == pid_) own_.push_back(std::move(path));
    }
  });
  return std::ranges::any_of(own_,
                             [](const auto& path) { return read_image_header(path).end != 0; });
}

bool LiveImages::find_new() {
  const std::vector<std::filesystem::path> found = new_images_.take();
  unsettled_.insert(unsettled_.end(), found.begin(), found.end());
  return !found.empty();
}

bool LiveImages::any_running_except(pid_t pid) {
  find_new();
  const bool is_excepted_alive = pid != 0 && is_running(pid);
  const auto is_other_running = [pid](pid_t other) {
    return other != pid && other > 0 && is_running(other);
  };
  const auto now = std::chrono::steady_clock::now();
  if (!last_seen_mapped_) last_seen_mapped_ = now;

  bool any_mapped = false;
  bool any_starting = false;
  std::erase_if(unsettled_, [&](const std::filesystem::path& path) {
    if (any_mapped) return false;
    // Asked first, as the header is final only once the file has been let go.
    const bool is_over = has_ended(path);
    const raw::Image header = read_image_header(path);
    any_mapped = !is_over && !(header.pid == pid && is_excepted_alive) && is_in_use(path);
    const bool is_starting = is_other_running(header.last_spawned) ||
                             (header.exec_time != 0 && is_other_running(header.pid));
    any_starting = any_starting || is_starting;
    return is_over && !is_starting;
  });
  if (any_mapped) last_seen_mapped_ = now;
  return any_mapped || (any_starting && now - *last_seen_mapped_ < kLongestExec) || find_new();
}

}  // namespace stint
