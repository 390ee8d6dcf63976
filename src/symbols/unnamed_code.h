// What a binary says of code that no symbol covers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "symbols/elf_file.h"

namespace stint {

// A stub in the procedure linkage table.
struct PltEntry {
  std::uint64_t start = 0;
  std::string_view target;     // The symbol it jumps to; empty for an indirect function.
  std::uint64_t resolver = 0;  // The address of that indirect function's symbol.
};

std::optional<PltEntry> plt_entry_at(const ElfFile& binary, std::uint64_t address);

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

// The function at `address`, from the unwind tables, which stripping leaves.
std::optional<CodeRange> unwind_range_at(const ElfFile& binary, std::uint64_t address);

}  // namespace stint
