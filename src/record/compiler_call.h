// Reads a compiler's command line far enough to know what it does.
#pragma once

#include <cstdint>

#include "record/process.h"

namespace stint {

struct CompilerCall {
  enum class Family : std::uint8_t { gcc, clang };
  enum class Link : std::uint8_t { none, shared_library, executable, static_executable };
  // Who drops unused sections. Linkers differ in how they treat the tables of sleds.
  enum class SectionDropper : std::uint8_t { none, bfd, lld, gold_or_mold };

  Family family = Family::gcc;
  Link link = Link::none;
  SectionDropper section_dropper = SectionDropper::none;
  bool is_32_bit = false;
  bool has_patchable_entries = false;  // The user's own -fpatchable-function-entry.
  std::string dependency_file;         // Where the linker lists its inputs; empty if nowhere.
};

CompilerCall classify_compiler_call(const Words& command);

}  // namespace stint
