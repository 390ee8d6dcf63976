#pragma once

#include <absl/container/flat_hash_map.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "model/function.h"
#include "symbols/die_names.h"
#include "symbols/elf_file.h"

namespace stint {

// DWARF by address. libdw's own lookups need .debug_aranges, which clang leaves out, and search a
// whole unit each time; this indexes each unit, function and inlined call when it is first entered.
class DebugInfo {
 public:
  explicit DebugInfo(const ElfFile& file);

  // Where the function around `address` is defined. Leaves `function` empty.
  SourceLine definition_at(std::uint64_t address);
  // The name of the last function that its file defines before the one around `address`.
  std::string function_defined_above(std::uint64_t address);
  // Innermost first, and never empty. The last has no `function`: symbols name it better.
  std::vector<SourceLine> lines_at(std::uint64_t address);

 private:
  struct Scope;
  struct Range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    Scope* scope = nullptr;
  };
  // A unit, which holds functions; or a function or an inlined call, which hold inlined calls.
  struct Scope {
    enum class Indexed : std::uint8_t { no, outer_functions, all };
    Dwarf_Die die{};
    Indexed indexed = Indexed::no;
    std::vector<Range> inner = {};
  };

  static Scope* find(const std::vector<Range>& ranges, std::uint64_t address);
  void add_scope(Dwarf_Die& die, std::vector<Range>& ranges);
  void index(Scope& scope, Dwarf_Die root, int wanted_tag, bool (*descends)(int tag));
  Scope* function_at(Scope& unit, std::uint64_t address);
  Scope* inlined_at(Scope& outer, std::uint64_t address);
  SourceLine position(Dwarf_Die& die, unsigned file_attribute, unsigned line_attribute);
  const std::string& full_path(const char* file, Dwarf_Die& unit);

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::deque<Scope> scopes_;
  std::vector<Range> units_;
  absl::flat_hash_map<const char*, std::string> paths_;
  DieNames names_;
};

}  // namespace stint
