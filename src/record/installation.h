// Finds stint's other files from where this command lies, so that an installation can be moved.
#pragma once

#include <filesystem>
#include <string_view>

namespace stint {

inline std::filesystem::path tool_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

inline std::filesystem::path installed(std::string_view relative_path) {
  return tool_path().parent_path().parent_path() / relative_path;
}

}  // namespace stint
