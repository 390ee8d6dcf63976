#include "symbols/unnamed_code.h"

#include "symbols/x86_64_code.h"
#include "unwind/eh_frame.h"

namespace stint {
namespace {

std::optional<PltEntry> entry_for_slot(const ElfFile& binary, std::uint64_t start,
                                       std::uint64_t slot) {
  // .rela.plt, which is short and the likelier, follows .rela.dyn.
  for (auto section = binary.sections().rbegin(); section != binary.sections().rend(); ++section) {
    if (section->header.sh_type != SHT_RELA) continue;
    Elf_Data* data = section->data();
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(data, index, &relocation) != nullptr; ++index) {
      if (relocation.r_offset != slot) continue;
      return PltEntry{start,
                      binary.symbol_name(section->header.sh_link, GELF_R_SYM(relocation.r_info)),
                      static_cast<std::uint64_t>(relocation.r_addend)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<PltEntry> plt_entry_at(const ElfFile& binary, std::uint64_t address) {
  for (const ElfFile::Section& section : binary.sections()) {
    const std::uint64_t offset = address - section.header.sh_addr;
    if (!section.name.starts_with(".plt") && section.name != ".iplt") continue;
    const std::string_view bytes = section.bytes();
    const x86_64::Code code(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (offset >= code.size()) continue;
    const std::uint64_t into_entry = offset % x86_64::plt_entry_bytes(code);
    const auto slot = x86_64::plt_slot(code.subspan(offset - into_entry));
    if (!slot) break;
    const std::uint64_t start = address - into_entry;
    return entry_for_slot(binary, start, start + *slot);
  }
  return std::nullopt;
}

std::optional<CodeRange> unwind_range_at(const ElfFile& binary, std::uint64_t address) {
  const ElfFile::Section* header = binary.section(".eh_frame_hdr");
  std::size_t size = 0;
  const auto* file = reinterpret_cast<const std::uint8_t*>(elf_rawfile(binary.handle(), &size));
  if (header == nullptr || header->header.sh_offset >= size) return std::nullopt;
  const std::uint8_t* table = file + header->header.sh_offset;
  const std::uintptr_t bias = header->header.sh_addr - reinterpret_cast<std::uintptr_t>(table);
  const unwind::Frame frame = unwind::find_frame({table, file, file + size, bias}, address);
  if (frame.function_size == 0) return std::nullopt;
  return CodeRange{frame.function_start, frame.function_size};
}

}  // namespace stint
