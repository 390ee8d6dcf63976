// Reads a compiler's command line far enough to know what it does.
#pragma once

#include <cstdint>

#include "record/process.h"

namespace stint {

struct CompilerCall {
  enum class Family : std::uint8_t { gcc, clang };
  enum class Link : std::uint8_t { none, shared_library, executable, static_executable };

  Family family = Family::gcc;
  Link link = Link::none;
  bool is_32_bit = false;
  bool collects_with_gnu_ld = false;  // --gc-sections, with GNU ld and its own script.
  std::string dependency_file;        // Where the linker lists its inputs; empty if nowhere.
};

CompilerCall classify_compiler_call(const Words& command);

}  // namespace stint
