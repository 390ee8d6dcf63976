#include "symbols/symbol_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace stint {
namespace {

std::size_t leading_underscores(std::string_view name) {
  return name.starts_with("_Z") ? 0 : std::min(name.find_first_not_of('_'), name.size());
}

// Lower for the name that programs call a function by.
auto obscurity(const SymbolTable::Entry& entry) {
  const std::string_view name = entry.name.base;
  return std::tuple(entry.name.old_version, leading_underscores(name),
                    entry.object != SymbolTable::kGlobal, entry.weak, name.size(), name);
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile* binary, const ElfFile* debug_file)
    : versioned_(binary != nullptr && binary->section(".gnu.version_d") != nullptr) {
  for (const auto& [file, name] :
       {std::pair(debug_file, ".symtab"), {binary, ".symtab"}, {binary, ".dynsym"}}) {
    if (const ElfFile::Section* table = file != nullptr ? file->section(name) : nullptr) {
      read(*file, *table);
      break;
    }
  }
  std::ranges::sort(entries_, {}, [](const Entry& e) { return std::pair(e.start, e.size); });
}

void SymbolTable::read(const ElfFile& file, const ElfFile::Section& table) {
  Elf_Data* data = table.data();
  std::uint32_t object = kGlobal + 1;
  bool in_object = true;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    const int binding = GELF_ST_BIND(symbol.st_info);
    const char* name = elf_strptr(file.handle(), table.header.sh_link, symbol.st_name);
    if (name == nullptr) continue;
    if (type == STT_FILE) {
      ++object;
      // After a nameless file, GNU ld lists the globals that it has hidden.
      in_object = *name != '\0';
    }
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF) continue;
    // mold names stubs "malloc$plt"; they are named from relocations, as other linkers' are.
    if (const std::string_view text = name; text.ends_with("$plt") || text.ends_with("$pltgot")) {
      continue;
    }
    const bool is_static =
        binding == STB_LOCAL && in_object && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
    entries_.push_back({symbol.st_value, symbol.st_size, SymbolName(name),
                        is_static ? object : kGlobal, binding == STB_WEAK});
    if (type == STT_GNU_IFUNC) indirect_.push_back(entries_.back().name.base);
  }
}

// glibc calls its variants of an indirect function __memcpy_avx_unaligned and so on.
SymbolTable::Entry SymbolTable::under_public_name(Entry entry) const {
  if (!entry.name.base.starts_with("__")) return entry;
  const std::string_view variant = entry.name.base.substr(2);
  for (const std::string_view name : indirect_) {
    if (variant.starts_with(name) && variant.substr(name.size()).starts_with('_')) {
      entry.name.base = name;
      entry.object = kGlobal;
    }
  }
  return entry;
}

absl::InlinedVector<SymbolTable::Entry, 1> SymbolTable::at(std::uint64_t address) const {
  absl::InlinedVector<Entry, 1> found;
  auto next = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  // A symbol without a size names one address, and may lie inside a function.
  while (next != entries_.begin() && next[-1].size == 0 && next[-1].start != address) --next;
  if (next == entries_.begin()) return found;
  for (const std::uint64_t start = next[-1].start;
       next != entries_.begin() && next[-1].start == start; --next) {
    if (address == start || address - start < next[-1].size) {
      found.push_back(under_public_name(next[-1]));
    }
  }
  if (found.size() <= 1) return found;

  std::ranges::sort(found, {}, obscurity);
  const std::size_t fewest = leading_underscores(found.front().name.base);
  const auto is_alias = [&](const Entry& entry) {
    return versioned_ || entry.name.old_version || leading_underscores(entry.name.base) > fewest;
  };
  found.erase(std::find_if(found.begin() + 1, found.end(), is_alias), found.end());
  return found;
}

// Two plain globals never share a name, so most need no entry.
void SymbolTable::index_names() {
  auto& by_name = by_name_.emplace();
  for (const Entry& entry : entries_) {
    const SymbolName& name = entry.name;
    if (entry.object != kGlobal || name.clone || name.old_version || !name.private_suffix.empty()) {
      by_name.try_emplace(name.base);
    }
  }
  for (const Entry& entry : entries_) {
    if (const auto found = by_name.find(entry.name.base); found != by_name.end()) {
      found->second.push_back(&entry);
    }
  }
}

SymbolTable::Owner SymbolTable::owner(const Entry& entry) {
  if (!may_have_namesakes(entry.name.base)) return {};
  if (!by_name_) index_names();
  const auto found = by_name_->find(entry.name.base);
  if (found == by_name_->end() || found->second.size() == 1) return {};
  const auto& namesakes = found->second;

  // Clones are local even when their function is global, so one that has no original in its own
  // object file is taken for a clone of the global.
  bool has_global = false;
  bool has_original = false;
  for (const Entry* other : namesakes) {
    if (other->name.clone || other->name.private_suffix != entry.name.private_suffix) continue;
    has_global |= other->object == kGlobal;
    has_original |= other->object == entry.object;
  }
  if (entry.object == kGlobal || (has_global && !has_original)) {
    return {std::string(entry.name.private_suffix), false};
  }
  return {fmt::format("{}#{}", entry.name.private_suffix, entry.object), false};
}

const SymbolTable::Entry& SymbolTable::original_of(const Entry& entry) {
  if (!entry.name.clone) return entry;
  if (!by_name_) index_names();
  const std::string key = owner(entry).key;
  const auto found = by_name_->find(entry.name.base);
  if (found == by_name_->end()) return entry;
  const auto original = std::ranges::find_if(found->second, [&](const Entry* other) {
    return !other->name.clone && owner(*other).key == key;
  });
  return original != found->second.end() ? **original : entry;
}

}  // namespace stint
