#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace stint {

// A failure that the user can act on. Its text is one line: the file, the place, the cause.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The error for a system call that just failed: "PATH: cannot ACTION: REASON".
inline Error errno_error(std::string_view path, std::string_view action) {
  return Error("{}: cannot {}: {}", path, action, std::strerror(errno));
}

// Runs `work`, and puts `context` before any Error from it, which names no file by itself.
template <typename Work>
void in_context(std::string_view context, Work work) {
  try {
    work();
  } catch (const Error& error) {
    throw Error("{}: {}", context, error.what());
  }
}

}  // namespace stint
