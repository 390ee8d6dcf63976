#include "runtime/module_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "format/clock.h"
#include "runtime/lock.h"
#include "runtime/memory.h"

namespace stint::runtime {
namespace {

// Empty if the segment has no such note.
std::string_view find_note(const ElfW(Phdr) & notes, Address bias, std::string_view owner,
                           std::uint32_t type) {
  if (notes.p_type != PT_NOTE) return {};
  // Not the segment's: mold mixes these with GNU's properties, whose sizes suit either.
  constexpr std::size_t kAlignment = 4;
  const Address end = bias + notes.p_vaddr + notes.p_memsz;
  for (Address at = bias + notes.p_vaddr; at + sizeof(ElfW(Nhdr)) <= end;) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(at);
    const Address name = at + sizeof(note);
    const Address payload = round_up(name + note.n_namesz, kAlignment);
    at = round_up(payload + note.n_descsz, kAlignment);
    if (note.n_type == type && at <= end && reinterpret_cast<const char*>(name) == owner) {
      return {reinterpret_cast<const char*>(payload), note.n_descsz};
    }
  }
  return {};
}

void read_build_id(const ElfW(Phdr) & header, Module& module) {
  const std::string_view id = find_note(header, module.bias, "GNU", NT_GNU_BUILD_ID);
  if (id.empty() || id.size() > module.identity.build_id.size()) return;
  std::ranges::copy(id, module.identity.build_id.data());
  module.identity.build_id_bytes = id.size();
}

// The path in a line of /proc/self/maps, if the line covers `address`.
std::string_view path_if_mapped(std::string_view line, Address address) {
  Address begin = 0;
  Address end = 0;
  const char* dash = std::from_chars(line.begin(), line.end(), begin, 16).ptr;
  std::from_chars(dash + 1, line.end(), end, 16);
  if (address < begin || address >= end) return {};
  line.remove_prefix(std::min(line.find_first_of("/["), line.size()));
  return line;
}

std::string_view mapped_path(const char* maps_file, Address address) {
  static char buffer[2 * PATH_MAX];
  const long maps = system_call(SYS_openat, AT_FDCWD, maps_file, O_RDONLY | O_CLOEXEC);
  std::string_view path;
  for (std::string_view unread; maps >= 0 && path.empty();) {
    if (const std::size_t newline = unread.find('\n'); newline != std::string_view::npos) {
      path = path_if_mapped({unread.data(), newline}, address);
      unread.remove_prefix(newline + 1);
      continue;
    }
    char* const room = std::ranges::copy(unread, buffer).out;
    const long bytes = system_call(SYS_read, maps, room, std::end(buffer) - room);
    if (bytes <= 0) break;
    unread = {buffer, unread.size() + bytes};
  }
  system_call(SYS_close, maps);
  return path;
}

}  // namespace

std::span<const ElfW(Phdr)> program_headers(const dl_find_object& found) {
  // The first module of a namespace that dlmopen made has a name.
  if (found.dlfo_link_map->l_prev == nullptr && *found.dlfo_link_map->l_name == '\0') {
    return {reinterpret_cast<const ElfW(Phdr)*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
  }
  // Where a module has gaps, the mapping that was found may not be its first.
  for (const Address start : {address_of(found.dlfo_map_start), found.dlfo_link_map->l_addr}) {
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(start);
    if (is_readable(start) && __builtin_memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
      return {reinterpret_cast<const ElfW(Phdr)*>(start + header->e_phoff), header->e_phnum};
    }
  }
  return {};
}

bool read_program_headers(const dl_find_object& found, Module& module) {
  module.loader_entry = found.dlfo_link_map;
  module.bias = found.dlfo_link_map->l_addr;
  module.begin = ~Address{0};
  for (const ElfW(Phdr) & header : program_headers(found)) {
    read_build_id(header, module);
    if (header.p_type != PT_LOAD) continue;
    module.begin = std::min(module.begin, module.bias + header.p_vaddr);
    module.end = std::max(module.end, module.bias + header.p_vaddr + header.p_memsz);
  }
  module.tables = {.header = static_cast<const std::uint8_t*>(found.dlfo_eh_frame),
                   .begin = reinterpret_cast<const std::uint8_t*>(module.begin),
                   .end = reinterpret_cast<const std::uint8_t*>(module.end)};
  return module.begin < module.end;
}

const abi::StubModule* find_stub(const link_map& entry) {
  const LibcCall libc;
  dl_find_object found{};
  if (_dl_find_object(entry.l_ld, &found) != 0) return nullptr;
  for (const ElfW(Phdr) & header : program_headers(found)) {
    const std::string_view note =
        find_note(header, entry.l_addr, STINT_NOTE_OWNER, STINT_NOTE_TYPE);
    if (note.size() != sizeof(std::int32_t)) continue;
    const std::int32_t distance = *reinterpret_cast<const std::int32_t*>(note.data());
    return reinterpret_cast<const abi::StubModule*>(address_of(note.data()) + distance);
  }
  return nullptr;
}

void find_module_file(Module& module) {
  module.path = module.loader_entry->l_name;
  // The loader has no path for the executable, and may have one relative to a folder long since
  // left.
  if (!module.path.starts_with('/')) module.path = mapped_path("/proc/self/maps", module.begin);
  // That file is empty once the first thread has left, but emulators translate no other.
  if (module.path.empty()) module.path = mapped_path("/proc/thread-self/maps", module.begin);

  static char terminated[2 * PATH_MAX];
  *std::copy_n(module.path.data(), std::min(module.path.size(), sizeof(terminated) - 1),
               terminated) = '\0';
  struct stat status {};
  if (system_call(SYS_newfstatat, AT_FDCWD, terminated, &status, 0) == 0) {
    module.identity.file_size = status.st_size;
    module.identity.modified_ns = static_cast<std::int64_t>(raw::nanoseconds(status.st_mtim));
  }
}

}  // namespace stint::runtime
