#include "record/waiting/remote_elf.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "format/clock.h"

namespace stint {
namespace {

constexpr std::size_t kMaxTableBytes = std::size_t{1} << 30;
constexpr std::size_t kMaxBuildIdBytes = 64;

template <typename Record>
Record remote_record(const RemoteMemory& memory, std::uintptr_t address) {
  Record record{};
  const auto bytes = memory.copy(address, sizeof record);
  if (bytes.size() == sizeof record) std::memcpy(&record, bytes.data(), sizeof record);
  return record;
}

std::vector<Elf64_Phdr> remote_segments(const RemoteMemory& memory, std::uintptr_t header) {
  const auto file = remote_record<Elf64_Ehdr>(memory, header);
  if (std::memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64) {
    return {};
  }
  std::vector<Elf64_Phdr> segments(file.e_phnum);
  std::uintptr_t next = header + file.e_phoff;
  for (Elf64_Phdr& segment : segments) {
    segment = remote_record<Elf64_Phdr>(memory, next);
    next += sizeof segment;
  }
  return segments;
}

std::string remote_build_id(const RemoteMemory& memory, const Elf64_Phdr& notes) {
  struct Note {
    Elf64_Nhdr header;
    char name[sizeof ELF_NOTE_GNU];
  };
  const std::size_t mask = notes.p_align == 8 ? 7 : 3;
  for (std::uintptr_t at = notes.p_vaddr; at + sizeof(Note) <= notes.p_vaddr + notes.p_filesz;) {
    const auto [header, name] = remote_record<Note>(memory, at);
    const std::uintptr_t payload = (at + sizeof header + header.n_namesz + mask) & ~mask;
    if (header.n_type == NT_GNU_BUILD_ID && std::memcmp(name, ELF_NOTE_GNU, sizeof name) == 0) {
      const auto id =
          memory.copy(payload, std::min<std::size_t>(header.n_descsz, kMaxBuildIdBytes));
      return {id.begin(), id.end()};
    }
    if (header.n_namesz == 0) break;
    at = (payload + header.n_descsz + mask) & ~mask;
  }
  return {};
}

}  // namespace

RemoteElf::RemoteElf(const RemoteMemory& memory, std::uintptr_t header, const std::string& path) {
  std::vector<Elf64_Phdr> segments = remote_segments(memory, header);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first == segments.end()) return;
  bias_ = header - (first->p_vaddr - first->p_offset);
  for (Elf64_Phdr& segment : segments) segment.p_vaddr += bias_;

  file_.path = path;
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    file_.size = status.st_size;
    file_.modified_ns = static_cast<std::int64_t>(raw::nanoseconds(status.st_mtim));
  }
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_GNU_EH_FRAME) copy_tables(memory, segment, segments);
    if (segment.p_type == PT_NOTE && file_.build_id.empty()) {
      file_.build_id = remote_build_id(memory, segment);
    }
  }
}

void RemoteElf::copy_tables(const RemoteMemory& memory, const Elf64_Phdr& index,
                            std::span<const Elf64_Phdr> segments) {
  // The index has four bytes of version and encodings, then the distance to .eh_frame.
  const std::uintptr_t link = index.p_vaddr + 4;
  const std::uintptr_t entries = link + remote_record<std::int32_t>(memory, link);
  const auto holder = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && entries - segment.p_vaddr < segment.p_filesz;
  });
  if (holder == segments.end()) return;

  const std::uintptr_t begin = std::min(index.p_vaddr, entries);
  const std::uintptr_t end =
      std::max(index.p_vaddr + index.p_filesz, holder->p_vaddr + holder->p_filesz);
  copy_ = memory.copy(begin, std::min(end - begin, kMaxTableBytes));
  const std::uint8_t* here = copy_.data();
  tables_ = {here + std::min(index.p_vaddr - begin, copy_.size()), here, here + copy_.size(),
             begin - reinterpret_cast<std::uintptr_t>(here)};
}

}  // namespace stint
