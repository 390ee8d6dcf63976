#include "record/detach.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>

#include "store/growing_image.h"

namespace stint {
namespace {

// A lock that fcntl took before stint was run stays with this process, and closing would drop it.
std::set<int> descriptors_with_locks() {
  std::set<int> locked;
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fdinfo", none)) {
    std::string info;
    std::getline(std::ifstream(entry.path()), info, '\0');
    if (absl::StrContains(info, " POSIX ")) locked.insert(std::stoi(entry.path().filename()));
  }
  return locked;
}

}  // namespace

void start_orphans(const std::function<pid_t()>& start, std::int32_t& shared_id) {
  // An orphan would come back to a program that reaps them, and that may wait for all its children.
  // So there the process in between stays, as a child with no exit signal, which wait() ignores.
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  const bool reaps_orphans = is_subreaper != 0 || getpid() == 1;
  const auto between =
      reaps_orphans ? static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0)) : fork();
  if (between == 0) {
    shared_id = start();
    close_range(0, ~0U, 0);
    while (reaps_orphans && wait(nullptr) > 0) {
    }
    _exit(0);
  }
  while (between > 0 && (!reaps_orphans || current_value(shared_id) == 0) &&
         waitpid(between, nullptr, __WALL | (reaps_orphans ? WNOHANG : 0)) == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

void let_go_of_descriptors(std::set<int> kept) {
  kept.merge(descriptors_with_locks());
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
    if (!kept.contains(stream)) discard_output_to(stream);
  }
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) discard_output_to(STDERR_FILENO);
  int first = STDERR_FILENO + 1;
  for (const int descriptor : kept) {
    if (descriptor > first) close_range(first, descriptor - 1, 0);
    first = std::max(first, descriptor + 1);
  }
  close_range(first, ~0U, 0);
}

void discard_output_to(int descriptor) {
  const int nothing = open("/dev/null", O_RDWR);
  if (nothing == descriptor) return;
  dup2(nothing, descriptor);
  close(nothing);
}

Descriptor above_standard_streams(Descriptor file) {
  if (file.get() > STDERR_FILENO) return file;
  return Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace stint
