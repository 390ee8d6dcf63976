#include "record/file_keeper.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>

#include "record/chore.h"
#include "store/raw_names.h"
#include "support/proc_files.h"
#include "symbols/file_search.h"

namespace stint {
namespace {

// Programs load most of their code early, so the pauses grow.
constexpr std::chrono::nanoseconds kFirstKeeperPause = std::chrono::milliseconds(2);
constexpr std::chrono::nanoseconds kLongestKeeperPause = std::chrono::milliseconds(50);
constexpr int kKeeperPauseOverWork = 200;

// Naming needs descriptors for each file too.
std::size_t descriptors_to_spare() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_max / 4;
}

// A library that was unpacked into memory is loaded by way of a descriptor.
std::string as_seen_from_outside(const std::string& path, pid_t process) {
  const std::filesystem::path named = path;
  if (named.parent_path() != "/proc/self/fd" && named.parent_path() != "/dev/fd") return path;
  return memory_file(process, "fd") / named.filename();
}

}  // namespace

FileKeeper::FileKeeper(std::filesystem::path folder)
    : folder_(std::move(folder)),
      most_files_(descriptors_to_spare()),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void FileKeeper::watch(const std::stop_token& stop) try {
  using std::chrono::steady_clock;
  Chore look{kKeeperPauseOverWork, kFirstKeeperPause, {}, steady_clock::now() + kFirstKeeperPause};
  while (sleep_unless_stopped(stop, look.due - steady_clock::now())) {
    look.shortest_pause = std::min(2 * look.shortest_pause, kLongestKeeperPause);
    look.longest_pause = 20 * look.shortest_pause;
    look.do_if_due([this] { look_at_images(); });
  }
} catch (const std::exception&) {
  return;  // The session has gone, or whoever finishes it will meet and report the same fault.
}

void FileKeeper::look_at_images() {
  running_.find_new();
  running_.look_at_each(
      [this](const std::filesystem::path& path, bool) { keep_files_of(RawImage(path)); });
}

void FileKeeper::keep_files_of(const RawImage& image) {
  // This opens even after the executable has been deleted.
  const std::string executable = memory_file(image.header().pid, "exe");
  image.for_each<raw::Module>(raw::BlockKind::modules, 0, [&](raw::Ref, const raw::Module& record) {
    const ModuleFile module = module_file_of(image, record);
    const std::filesystem::path link = kept_file_link(folder_, module);
    if (files_.size() >= most_files_ || !links_.insert(link).second) return;
    auto file =
        find_module(module, {executable, as_seen_from_outside(module.path, image.header().pid)});
    if (!file) return;
    std::error_code only_a_help;
    std::filesystem::create_symlink(fmt::format("/proc/{}/fd/{}", getpid(), file->descriptor()),
                                    link, only_a_help);
    files_.push_back(std::move(file));
  });
}

}  // namespace stint
