#include "symbols/debug_info.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

namespace stint {
namespace {

// With split DWARF, the unit in the binary is a skeleton, and its entries are in a .dwo file.
Dwarf_Die full_unit(Dwarf_Die unit) {
  std::uint8_t type = 0;
  Dwarf_Die split{};
  dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
  return type == DW_UT_skeleton && split.addr != nullptr ? split : unit;
}

bool is_namespace_tag(int tag) { return tag == DW_TAG_namespace; }

// Visits the children of `root`, and those of each entry whose tag `descends` accepts.
template <typename Visit>
void walk_entries(Dwarf_Die root, bool (*descends)(int tag), Visit visit) {
  for (std::vector<Dwarf_Die> pending = {root}; !pending.empty();) {
    Dwarf_Die parent = pending.back();
    pending.pop_back();
    for_each_child(parent, [&](Dwarf_Die& child) {
      visit(child);
      if (descends(dwarf_tag(&child))) pending.push_back(child);
    });
  }
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file)
    : dwarf_(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr), dwarf_end) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    if (die.addr != nullptr) add_scope(die, units_);
  }
  std::ranges::stable_sort(units_, {}, &Range::start);
}

DebugInfo::Scope* DebugInfo::find(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto next = std::ranges::upper_bound(ranges, address, {}, &Range::start);
  return next != ranges.begin() && address < next[-1].end ? next[-1].scope : nullptr;
}

void DebugInfo::add_scope(Dwarf_Die& die, std::vector<Range>& ranges) {
  Scope* scope = nullptr;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    // Linkers put code that they discarded at 0 or 1.
    if (start <= 1 || start >= end) continue;
    if (scope == nullptr) scope = &scopes_.emplace_back(Scope{die});
    ranges.push_back({start, end, scope});
  }
}

void DebugInfo::index(Scope& scope, Dwarf_Die root, int wanted_tag, bool (*descends)(int tag)) {
  scope.inner.clear();
  walk_entries(root, descends, [&](Dwarf_Die& die) {
    if (dwarf_tag(&die) == wanted_tag) add_scope(die, scope.inner);
  });
  std::ranges::stable_sort(scope.inner, {}, &Range::start);
}

DebugInfo::Scope* DebugInfo::function_at(Scope& unit, std::uint64_t address) {
  if (unit.indexed == Scope::Indexed::no) {
    unit.indexed = Scope::Indexed::outer_functions;
    index(unit, full_unit(unit.die), DW_TAG_subprogram, is_namespace_tag);
  }
  // Only lambdas and the like are defined deeper, and finding them means reading the whole unit.
  if (unit.indexed != Scope::Indexed::all && find(unit.inner, address) == nullptr) {
    unit.indexed = Scope::Indexed::all;
    index(unit, full_unit(unit.die), DW_TAG_subprogram, [](int tag) {
      return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
             is_class_tag(tag);
    });
  }
  return find(unit.inner, address);
}

DebugInfo::Scope* DebugInfo::inlined_at(Scope& outer, std::uint64_t address) {
  if (outer.indexed == Scope::Indexed::no) {
    outer.indexed = Scope::Indexed::all;
    index(outer, outer.die, DW_TAG_inlined_subroutine,
          [](int tag) { return tag == DW_TAG_lexical_block; });
  }
  return find(outer.inner, address);
}

const std::string& DebugInfo::full_path(const char* file, Dwarf_Die& unit) {
  const auto [entry, added] = paths_.try_emplace(file);
  if (added && file != nullptr) {
    const char* folder = string_attribute(unit, DW_AT_comp_dir);
    // libdw has already put a relative build folder in front.
    const std::filesystem::path base = folder != nullptr && *folder == '/' ? folder : "";
    entry->second = (base / file).lexically_normal();
  }
  return entry->second;
}

SourceLine DebugInfo::position(Dwarf_Die& die, unsigned file_attribute, unsigned line_attribute) {
  SourceLine result;
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, line_attribute, &attribute), &number) == 0) {
    result.line = static_cast<std::uint32_t>(number);
  }
  // The number counts in the unit that holds the attribute, which after LTO is another one.
  Dwarf_Die unit;
  Dwarf_Half version = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, file_attribute, &attribute), &number) == 0 &&
      dwarf_cu_die(attribute.cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) !=
          nullptr &&
      (number != 0 || version >= 5) && dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
    result.file = full_path(dwarf_filesrc(files, number, nullptr, nullptr), unit);
  }
  return result;
}

SourceLine DebugInfo::definition_at(std::uint64_t address) {
  Scope* unit = find(units_, address);
  if (unit == nullptr) return {};
  if (Scope* function = function_at(*unit, address)) {
    SourceLine definition = position(function->die, DW_AT_decl_file, DW_AT_decl_line);
    if (!definition.file.empty()) return definition;
  }
  // Assembly, and functions that the compiler made up, have only lines.
  return lines_at(address).back();
}

std::string DebugInfo::function_defined_above(std::uint64_t address) {
  const SourceLine below = definition_at(address);
  SourceLine best{std::string(file_name(below.file)), "", 0};
  Scope* unit = find(units_, address);
  if (unit == nullptr) return best.function;
  walk_entries(full_unit(unit->die), is_namespace_tag, [&](Dwarf_Die& die) {
    // Functions that the compiler made up have names with a dot, or none.
    const char* name = dwarf_tag(&die) == DW_TAG_subprogram ? dwarf_diename(&die) : nullptr;
    if (name == nullptr || *name == '.' || dwarf_hasattr(&die, DW_AT_declaration) != 0) return;
    const SourceLine place = position(die, DW_AT_decl_file, DW_AT_decl_line);
    if (place.file == below.file && place.line <= below.line && place.line > best.line) {
      best = {names_.function_name(die), "", place.line};
    }
  });
  return best.function;
}

std::vector<SourceLine> DebugInfo::lines_at(std::uint64_t address) {
  std::vector<SourceLine> lines(1);  // Outermost first, until the end.
  Scope* unit = find(units_, address);
  if (unit == nullptr) return lines;
  Scope* scope = function_at(*unit, address);
  while (scope != nullptr && (scope = inlined_at(*scope, address)) != nullptr) {
    SourceLine call = position(scope->die, DW_AT_call_file, DW_AT_call_line);
    lines.back().file = std::move(call.file);
    lines.back().line = call.line;
    lines.push_back({names_.function_name(scope->die), "", 0});
  }
  int number = 0;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit->die, address); dwarf_lineno(line, &number) == 0) {
    lines.back().file = full_path(dwarf_linesrc(line, nullptr, nullptr), unit->die);
    lines.back().line = static_cast<std::uint32_t>(number);
  }
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace stint
