#include "record/process.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "support/descriptor.h"
#include "support/text.h"

namespace stint {

std::vector<char*> argument_vector(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string find_program(const std::string& program) {
  if (program.find('/') != std::string::npos) return program;
  const char* folders = std::getenv("PATH");
  for (const auto folder : absl::StrSplit(folders != nullptr ? folders : "/bin:/usr/bin", ':')) {
    const auto path = std::filesystem::path(std::string(folder)) / program;
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
  }
  return {};
}

int become(const std::string& program, const Words& words) {
  execvp(program.c_str(), argument_vector(words).data());
  const int error = errno;
  fmt::print(stderr, "stint: {}: cannot run: {}\n", printable(program), std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

std::string output_of(const Words& words) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  const Descriptor reading(ends[0]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, nullptr,
                                 argument_vector(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) return {};

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t bytes = 0; (bytes = read(reading.get(), buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), bytes);
  }
  waitpid(child, nullptr, 0);
  return output;
}

ProcessWatch::ProcessWatch(pid_t pid)
    : process_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}

bool ProcessWatch::ends_within(std::chrono::milliseconds time) const {
  pollfd exited{process_.get(), POLLIN, 0};
  return !process_ || poll(&exited, 1, static_cast<int>(time.count())) > 0;
}

}  // namespace stint
