#include "support/proc_files.h"

#include <fmt/core.h>

#include <fstream>
#include <string>

namespace stint {
namespace {

bool has_left_its_memory(const std::filesystem::path& thread_folder) {
  std::error_code error;
  return read_symlink(thread_folder / "exe", error).empty() &&
         error == std::errc::no_such_file_or_directory;
}

}  // namespace

std::filesystem::path memory_file(pid_t process, const char* name) {
  const std::filesystem::path folder = fmt::format("/proc/{}", process);
  if (has_left_its_memory(folder)) {
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(folder / "task", gone), end; thread != end;
         thread.increment(gone)) {
      if (!has_left_its_memory(thread->path())) return thread->path() / name;
    }
  }
  return folder / name;
}

char thread_state(pid_t process, pid_t thread) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/task/{}/stat", process, thread)), status, '\0');
  const std::size_t name_end = status.rfind(") ");
  return name_end == std::string::npos ? '\0' : status[name_end + 2];
}

}  // namespace stint
