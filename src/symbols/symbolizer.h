// Addresses to names and lines. Addresses are link-time ones: run-time address less load bias.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/function.h"
#include "model/module_file.h"
#include "model/warnings.h"
#include "symbols/symbol.h"

namespace stint {

// Reads each table when it is first needed. Missing or damaged files cost names, and never throw.
// One instance serves one thread at a time.
class Symbolizer {
 public:
  // `places` are further files, or folders of files, that may hold the module or its debug info.
  explicit Symbolizer(const ModuleFile& module, const std::vector<std::string>& places = {});
  Symbolizer(Symbolizer&&) noexcept;
  Symbolizer& operator=(Symbolizer&&) noexcept;
  ~Symbolizer();

  Symbol function_at(std::uint64_t address);
  // The same without file and line, and so mostly without reading debug info.
  Symbol name_at(std::uint64_t address);
  // Innermost inlined frame first. Never empty: the last is the function that function_at() names.
  // For a return address, ask for the address before it.
  std::vector<SourceLine> lines_at(std::uint64_t address);

  bool is_in_section(std::uint64_t address, std::string_view section) const;
  // The machine code of the function at `address`; empty if it cannot be found.
  std::string_view code_at(std::uint64_t address) const;

  // Whether it is a system library with a compressed debug file, which the first file or line
  // would have to inflate.
  bool lines_are_costly();
  // Whether the file has lost its symbol table, and no debug file was found for it.
  bool is_stripped() const;
  // Set if the file is missing or is another build, and no copy of the right one was found.
  std::optional<Warning> problem() const;

 private:
  class Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace stint
