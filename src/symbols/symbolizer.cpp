#include "symbols/symbolizer.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "model/libraries.h"
#include "symbols/debug_info.h"
#include "symbols/file_search.h"
#include "symbols/symbol_table.h"
#include "symbols/unnamed_code.h"

namespace stint {

class Symbolizer::Tables {
 public:
  Tables(const ModuleFile& module, const std::vector<std::string>& places)
      : path_(module.path), binary_(find_module(module, places)) {
    if (!binary_ || !has_debug_info(*binary_)) {
      debug_file_ = find_debug_file(module, binary_.get(), places);
    }
  }

  Symbol name_at(std::uint64_t address) {
    const auto entries = symbols().at(address);
    if (entries.empty()) return unnamed_at(address);
    const SymbolTable::Entry& first = entries.front();
    Symbol symbol;
    symbol.start = first.start;
    symbol.part = first.name.part;
    // The variants of a constructor share an address or call each other, and read the same.
    std::vector<std::string> names;
    for (const auto& entry : entries) names.push_back(name_of(entry));
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    symbol.name = absl::StrJoin(names, " | ");
    symbol.identity = names.size() == 1 ? identity_of(first) : fmt::format("{:#x}", first.start);
    return symbol;
  }

  const ElfFile* binary() const { return binary_.get(); }

  DebugInfo* debug_info() {
    const ElfFile* file = debug_file_ ? debug_file_.get() : binary_.get();
    if (!debug_info_ && file != nullptr && has_debug_info(*file)) debug_info_.emplace(*file);
    return debug_info_ ? &*debug_info_ : nullptr;
  }

  // Both are slow to load in a large program. Once libdw has its sections, they share nothing.
  void load_side_by_side(std::uint64_t address) {
    DebugInfo* info = symbols_ ? nullptr : debug_info();
    if (info == nullptr) return;
    auto table = std::async([this] { symbols(); });
    info->definition_at(address);
    table.get();
  }

  bool lines_are_costly() const {
    const ElfFile::Section* info = debug_file_ ? debug_file_->section(".debug_info") : nullptr;
    return info != nullptr && (info->header.sh_flags & SHF_COMPRESSED) != 0 && is_installed(path_);
  }

  bool is_stripped() const {
    return binary_ && !debug_file_ && binary_->section(".symtab") == nullptr;
  }

  std::optional<Warning> problem() const {
    if (binary_ || debug_file_) return std::nullopt;
    const bool exists = access(path_.c_str(), R_OK) == 0;
    return Warning{exists ? "module_changed" : "module_missing", 1,
                   fmt::format("{} {}, so its functions are shown as offsets.", path_,
                               exists ? "is not the build that ran" : "is gone or unreadable")};
  }

 private:
  SymbolTable& symbols() {
    if (!symbols_) symbols_.emplace(binary_.get(), debug_file_.get());
    return *symbols_;
  }

  std::string name_of(const SymbolTable::Entry& entry) {
    const auto parent = openmp_parent(entry.name.base);
    DebugInfo* info = parent && !lines_are_costly() ? debug_info() : nullptr;
    const std::uint32_t line = info != nullptr ? info->definition_at(entry.start).line : 0;
    if (line == 0) return demangle(entry.name.base);
    const std::string function =
        parent->empty() ? info->function_defined_above(entry.start) : demangle(*parent);
    return fmt::format("{} [OpenMP region at line {}]", function, line);
  }

  std::string identity_of(const SymbolTable::Entry& entry) {
    const SymbolTable::Owner owner = symbols().owner(entry);
    if (DebugInfo* info = owner.certain || lines_are_costly() ? nullptr : debug_info()) {
      SourceLine definition = info->definition_at(entry.start);
      // clang's cold parts have no line.
      if (definition.line == 0) {
        definition = info->definition_at(symbols().original_of(entry).start);
      }
      if (!definition.file.empty()) {
        return fmt::format("{} {}:{}", entry.name.base, definition.file, definition.line);
      }
    }
    return std::string(entry.name.base) + owner.key;
  }

  Symbol unnamed_at(std::uint64_t address) {
    Symbol symbol;
    if (auto stub = binary_ ? plt_entry_at(*binary_, address) : std::nullopt) {
      if (const auto indirect = symbols().at(stub->resolver);
          stub->target.empty() && !indirect.empty()) {
        stub->target = indirect.front().name.base;
      }
      symbol.start = stub->start;
      if (!stub->target.empty()) symbol.name = demangle(stub->target) + "@plt";
    }
    if (symbol.name.empty()) {
      symbol.named = false;
      const auto range = binary_ ? unwind_range_at(*binary_, address) : std::nullopt;
      symbol.start = range ? range->start : address;
      symbol.name = fmt::format("{}+{:#x}", file_name(path_), symbol.start);
    }
    symbol.identity = symbol.name;
    return symbol;
  }

  std::string path_;
  std::unique_ptr<ElfFile> binary_;
  std::unique_ptr<ElfFile> debug_file_;
  std::optional<SymbolTable> symbols_;
  std::optional<DebugInfo> debug_info_;
};

Symbolizer::Symbolizer(const ModuleFile& module, const std::vector<std::string>& places)
    : tables_(std::make_unique<Tables>(module, places)) {}
Symbolizer::Symbolizer(Symbolizer&&) noexcept = default;
Symbolizer& Symbolizer::operator=(Symbolizer&&) noexcept = default;
Symbolizer::~Symbolizer() = default;

Symbol Symbolizer::name_at(std::uint64_t address) { return tables_->name_at(address); }

Symbol Symbolizer::function_at(std::uint64_t address) {
  tables_->load_side_by_side(address);
  Symbol symbol = name_at(address);
  if (DebugInfo* info = tables_->debug_info()) {
    SourceLine definition = info->definition_at(symbol.start);
    symbol.file = std::move(definition.file);
    symbol.line = definition.line;
  }
  return symbol;
}

std::vector<SourceLine> Symbolizer::lines_at(std::uint64_t address) {
  DebugInfo* info = tables_->debug_info();
  auto lines = info != nullptr ? info->lines_at(address) : std::vector<SourceLine>(1);
  lines.back().function = name_at(address).name;
  return lines;
}

bool Symbolizer::is_in_section(std::uint64_t address, std::string_view section) const {
  const ElfFile* binary = tables_->binary();
  const ElfFile::Section* found = binary != nullptr ? binary->section(section) : nullptr;
  return found != nullptr && address - found->header.sh_addr < found->header.sh_size;
}

std::string_view Symbolizer::code_at(std::uint64_t address) const {
  if (!is_in_section(address, ".text")) return {};
  const ElfFile::Section& text = *tables_->binary()->section(".text");
  const CodeRange range = unwind_range_at(*tables_->binary(), address).value_or(CodeRange{});
  const std::string_view code = text.bytes();
  return code.substr(std::min(range.start - text.header.sh_addr, code.size()), range.size);
}

bool Symbolizer::lines_are_costly() { return tables_->lines_are_costly(); }

bool Symbolizer::is_stripped() const { return tables_->is_stripped(); }

std::optional<Warning> Symbolizer::problem() const { return tables_->problem(); }

}  // namespace stint
