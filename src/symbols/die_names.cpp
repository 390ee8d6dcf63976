#include "symbols/die_names.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "symbols/names.h"

namespace stint {
namespace {

// Damaged debug info can hold cycles.
constexpr int kDeepestReference = 24;

std::optional<Dwarf_Die> referenced(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &die) == nullptr) return std::nullopt;
  return die;
}

// The entry that stands in the function's namespace or class.
Dwarf_Die declaration_of(Dwarf_Die die) {
  for (int depth = 0; depth < kDeepestReference; ++depth) {
    auto next = referenced(die, DW_AT_abstract_origin);
    if (!next) next = referenced(die, DW_AT_specification);
    if (!next) break;
    die = *next;
  }
  return die;
}

bool is_cpp(Dwarf_Die die) {
  Dwarf_Die unit;
  const int language = dwarf_srclang(dwarf_diecu(&die, &unit, nullptr, nullptr));
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

// A parameter's own const is no part of a signature.
std::optional<Dwarf_Die> unqualified_type_of(Dwarf_Die die) {
  auto type = referenced(die, DW_AT_type);
  if (type) dwarf_peel_type(&*type, &*type);
  return type;
}

std::string in_demangler_spelling(const char* name) {
  return absl::StrReplaceAll(name, {{"long long unsigned int", "unsigned long long"},
                                    {"long unsigned int", "unsigned long"},
                                    {"short unsigned int", "unsigned short"},
                                    {"long int", "long"},
                                    {"short int", "short"}});
}

}  // namespace

std::string DieNames::function_name(Dwarf_Die function, int depth) {
  Dwarf_Die origin = referenced(function, DW_AT_abstract_origin).value_or(function);
  if (const auto known = functions_.find(origin.addr); known != functions_.end()) {
    return known->second;
  }
  const char* symbol = string_attribute(origin, DW_AT_linkage_name);
  if (symbol == nullptr) symbol = string_attribute(origin, DW_AT_MIPS_linkage_name);
  Dwarf_Die declaration = declaration_of(origin);
  std::string name = symbol != nullptr ? demangle(SymbolName(symbol).base)  //
                                       : qualified_name(declaration, depth);
  // What is external, outside any scope and yet not mangled is extern "C".
  const bool has_c_linkage =
      dwarf_hasattr(&declaration, DW_AT_external) != 0 && name.find_first_of(":<") == name.npos;
  if (symbol == nullptr && is_cpp(declaration) && !has_c_linkage) {
    // The demangler gives a template's instance its return type.
    const bool has_result = name.ends_with('>') && !name.ends_with("operator>");
    name += parameters(declaration, depth);
    if (has_result) name = type_name(referenced(declaration, DW_AT_type), " ", depth + 1) + name;
  }
  return functions_[origin.addr] = name;
}

std::string DieNames::qualified_name(Dwarf_Die die, int depth) {
  if (depth > kDeepestReference) return "?";
  const char* own = dwarf_diename(&die);
  std::string name = own != nullptr                        ? in_demangler_spelling(own)
                     : dwarf_tag(&die) == DW_TAG_namespace ? "(anonymous namespace)"
                                                           : "{unnamed type}";
  auto parent = parent_of(declaration_of(die));
  while (parent && dwarf_tag(&*parent) == DW_TAG_lexical_block) parent = parent_of(*parent);
  if (!parent) return name;
  if (own == nullptr && dwarf_tag(&*parent) == DW_TAG_subprogram) name = "{lambda}";
  return (dwarf_tag(&*parent) == DW_TAG_subprogram ? function_name(*parent, depth + 1)
                                                   : qualified_name(*parent, depth + 1)) +
         "::" + name;
}

std::string DieNames::parameters(Dwarf_Die function, int depth) {
  std::string list;
  std::string qualifier;
  const auto add = [&](Dwarf_Die& parameter) {
    const int tag = dwarf_tag(&parameter);
    if (tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters) return;
    const auto type = unqualified_type_of(parameter);
    if (dwarf_hasattr(&parameter, DW_AT_artificial) != 0) {
      auto object = type ? referenced(*type, DW_AT_type) : std::nullopt;
      if (object && dwarf_tag(&*object) == DW_TAG_const_type) qualifier = " const";
      return;
    }
    if (!list.empty()) list += ", ";
    list += tag == DW_TAG_formal_parameter ? type_name(type, "", depth + 1) : "...";
  };
  for_each_child(function, [&](Dwarf_Die& child) {
    if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) for_each_child(child, add);
    add(child);
  });
  return "(" + list + ")" + qualifier;
}

// `declarator` is what the types around this one have added, such as " const*".
std::string DieNames::type_name(std::optional<Dwarf_Die> type, const std::string& declarator,
                                int depth) {
  if (!type) return "void" + declarator;
  if (depth > kDeepestReference) return "?";
  const auto inner = [&](const std::string& around) {
    return type_name(referenced(*type, DW_AT_type), around, depth + 1);
  };
  switch (dwarf_tag(&*type)) {
    case DW_TAG_pointer_type:
      return inner("*" + declarator);
    case DW_TAG_reference_type:
      return inner("&" + declarator);
    case DW_TAG_rvalue_reference_type:
      return inner("&&" + declarator);
    case DW_TAG_const_type:
      return inner(" const" + declarator);
    case DW_TAG_volatile_type:
      return inner(" volatile" + declarator);
    case DW_TAG_typedef:
    case DW_TAG_restrict_type:
      return inner(declarator);
    case DW_TAG_array_type:
      return inner(" (" + declarator + ") []");
    case DW_TAG_subroutine_type:
      return inner(" (" + declarator + ")" + parameters(*type, depth + 1));
    default:
      return qualified_name(*type, depth + 1) + declarator;
  }
}

// Entries have no link to their parent, but each lies between it and its next sibling.
std::optional<Dwarf_Die> DieNames::parent_of(Dwarf_Die die) {
  std::optional<Dwarf_Die> parent;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return std::nullopt;
  while (true) {
    const auto [entry, added] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = entry->second;
    if (added) for_each_child(scope, [&](Dwarf_Die& child) { children.push_back(child); });
    const auto next = std::ranges::upper_bound(children, die.addr, {}, &Dwarf_Die::addr);
    if (next == children.begin()) return std::nullopt;
    if (next[-1].addr == die.addr) return parent;
    parent = scope = next[-1];
  }
}

}  // namespace stint
