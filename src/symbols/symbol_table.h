#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/names.h"

namespace stint {

// The functions in an ELF symbol table, by address.
class SymbolTable {
 public:
  static constexpr std::uint32_t kGlobal = 0;

  struct Entry {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    SymbolName name;
    std::uint32_t object = kGlobal;  // For a static, a number for the object file it came from.
    bool weak = false;
  };

  // Which of the functions of one name an entry belongs to.
  struct Owner {
    std::string key;  // Empty for the global function, or the only one.
    bool certain = true;
  };

  // Takes the fullest table of the two files, either of which may be null.
  SymbolTable(const ElfFile* binary, const ElfFile* debug_file);

  // The entries for the code at `address`, less mere aliases. There are several if the linker
  // folded identical functions, and none if no symbol covers it.
  absl::InlinedVector<Entry, 1> at(std::uint64_t address) const;
  Owner owner(const Entry& entry);
  // The function that a clone was made from, if that is still there; otherwise the entry itself.
  const Entry& original_of(const Entry& entry);

 private:
  void read(const ElfFile& file, const ElfFile::Section& table);
  void index_names();
  Entry under_public_name(Entry entry) const;

  std::vector<Entry> entries_;  // By start, then size.
  // System libraries give most functions several names, and are not linked with folding.
  bool versioned_ = false;
  std::vector<std::string_view> indirect_;  // Functions that pick an implementation at load time.
  std::optional<absl::flat_hash_map<std::string_view, absl::InlinedVector<const Entry*, 1>>>
      by_name_;
};

}  // namespace stint
