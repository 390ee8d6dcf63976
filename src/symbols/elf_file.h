#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/module_file.h"
#include "support/descriptor.h"

namespace stint {

// An open ELF file. Views into it last as long as it does.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    GElf_Shdr header{};
    Elf_Scn* handle = nullptr;

    Elf_Data* data() const { return elf_getdata(handle, nullptr); }
    std::string_view bytes() const;
  };

  // Null unless `path` is a readable ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);

  Elf* handle() const { return elf_.get(); }
  int descriptor() const { return file_.get(); }
  const ModuleFile& identity() const { return identity_; }
  // These leave out sections that take no room in the file, as code does in a debug file.
  const std::vector<Section>& sections() const { return sections_; }
  const Section* section(std::string_view name) const;

  // The name of entry `index` in the symbol table that is section number `table`.
  std::string_view symbol_name(std::size_t table, std::size_t index) const;

 private:
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  ModuleFile identity_;
  std::vector<Section> sections_;
};

}  // namespace stint
