#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

namespace stint {

std::string_view ElfFile::Section::bytes() const {
  const Elf_Data* contents = data();
  if (contents == nullptr || contents->d_buf == nullptr) return {};
  return {static_cast<const char*>(contents->d_buf), contents->d_size};
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  auto file = std::make_unique<ElfFile>();
  // Without O_NONBLOCK, a named pipe in the module's place would hang us.
  file->file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (fstat(file->file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  file->elf_.reset(elf_begin(file->file_.get(), ELF_C_READ_MMAP, nullptr));
  Elf* elf = file->handle();
  std::size_t names = 0;
  if (elf_kind(elf) != ELF_K_ELF || elf_getshdrstrndx(elf, &names) != 0) return nullptr;

  file->identity_ = {path, "", static_cast<std::uint64_t>(status.st_size),
                     status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
  const void* id = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(elf, &id); size > 0) {
    file->identity_.build_id.assign(static_cast<const char*>(id), size);
  }
  for (Elf_Scn* next = elf_nextscn(elf, nullptr); next != nullptr; next = elf_nextscn(elf, next)) {
    GElf_Shdr header;
    if (gelf_getshdr(next, &header) == nullptr || header.sh_type == SHT_NOBITS) continue;
    if (const char* name = elf_strptr(elf, names, header.sh_name)) {
      file->sections_.push_back({name, header, next});
    }
  }
  return file;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::symbol_name(std::size_t table, std::size_t index) const {
  Elf_Scn* symbols = elf_getscn(handle(), table);
  GElf_Shdr header;
  GElf_Sym symbol;
  if (gelf_getshdr(symbols, &header) == nullptr ||
      gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(index), &symbol) == nullptr) {
    return {};
  }
  const char* name = elf_strptr(handle(), header.sh_link, symbol.st_name);
  return name == nullptr ? "" : name;
}

}  // namespace stint
