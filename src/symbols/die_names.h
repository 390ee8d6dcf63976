#pragma once

#include <absl/container/flat_hash_map.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <vector>

namespace stint {

template <typename Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

// Null if neither the entry nor one that it completes has the attribute.
inline const char* string_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

inline bool is_class_tag(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// Names inlined functions as the demangler would name their symbols. gcc records no mangled name
// for a function with internal linkage, so that one is spelt out from its scopes and types.
class DieNames {
 public:
  std::string function_name(Dwarf_Die function) { return function_name(function, 0); }

 private:
  std::string function_name(Dwarf_Die function, int depth);
  std::string qualified_name(Dwarf_Die die, int depth);
  std::string parameters(Dwarf_Die function, int depth);
  std::string type_name(std::optional<Dwarf_Die> type, const std::string& declarator, int depth);
  std::optional<Dwarf_Die> parent_of(Dwarf_Die die);

  // Both are keyed by the entry's place in memory, which is unique across split files.
  absl::flat_hash_map<const void*, std::string> functions_;
  absl::flat_hash_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace stint
