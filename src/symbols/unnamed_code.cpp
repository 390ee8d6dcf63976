#include "symbols/unnamed_code.h"

#include <cstring>

#include "unwind/eh_frame.h"

namespace stint {
namespace {

// Zero beyond the end.
std::int64_t int32_at(std::string_view bytes, std::uint64_t offset) {
  std::int32_t value = 0;
  if (offset < bytes.size() && bytes.size() - offset >= sizeof value) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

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
  // Linkers lay stubs out differently, but each has a `jmp *slot(%rip)`.
  constexpr std::string_view kJump = "\xff\x25";
  constexpr std::size_t kJumpBytes = 6;
  for (const ElfFile::Section& section : binary.sections()) {
    const std::uint64_t offset = address - section.header.sh_addr;
    if (!section.name.starts_with(".plt") && section.name != ".iplt") continue;
    const std::string_view code = section.bytes();
    if (offset >= code.size()) continue;
    const bool short_stubs = code.starts_with(kJump) && code.size() > 8 &&  //
                             code.substr(8).starts_with(kJump);
    const std::size_t stub_bytes = short_stubs ? 8 : 16;
    const std::string_view stub = code.substr(offset - offset % stub_bytes, stub_bytes);
    const std::size_t jump = stub.find(kJump);
    if (jump == std::string_view::npos) break;
    const std::uint64_t start = address - offset % stub_bytes;
    return entry_for_slot(binary, start,
                          start + jump + kJumpBytes + int32_at(stub, jump + kJump.size()));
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
