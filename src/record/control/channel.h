// The tool's end of format/control.h.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>

#include "format/control.h"

namespace stint {

inline auto open_channel(raw::Control& control) {
  return raw::ControlChannel(control, [](long number, auto... args) -> long {
    return syscall(number, args...) < 0 ? -errno : 0;
  });
}

// A link to where `stint snapshot` wants its file. The path does not pass through the shared
// header, which a program can still write after it has given up its privileges.
inline std::filesystem::path destination_link(const std::filesystem::path& folder, int asker) {
  return folder / fmt::format("snapshot-for-{}", asker);
}

// Asks the collector of a running program. Returns the file that it wrote, if any.
std::string ask_collector(int pid, raw::RequestKind kind, const std::string& destination);

}  // namespace stint
