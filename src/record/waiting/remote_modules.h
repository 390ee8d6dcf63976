#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "record/waiting/remote_elf.h"
#include "record/waiting/remote_memory.h"
#include "unwind/eh_frame.h"

namespace stint {

// The executable and libraries of another process.
class RemoteModules {
 public:
  explicit RemoteModules(const RemoteMemory& memory) : memory_(memory) {}

  // Takes note of modules that were loaded or unloaded. Returns whether any were.
  bool refresh();

  unwind::Frame frame_at(std::uintptr_t pc);

  struct Place {
    const ModuleFile& file;  // Lasts until the next refresh. Empty outside any module.
    std::uint64_t address;   // As linked.
  };
  Place place_of(std::uintptr_t pc);

 private:
  struct Module {
    std::string file;           // Device, inode and path.
    std::uintptr_t header = 0;  // Of the ELF file.
    std::uintptr_t begin = 0;   // Of its code.
    std::uintptr_t end = 0;
    std::unique_ptr<const RemoteElf> elf;  // Fetched when first needed.
  };

  std::vector<Module> read_maps() const;
  Module* module_at(std::uintptr_t pc);

  const RemoteMemory& memory_;
  std::vector<Module> modules_;  // Sorted by address.
  absl::flat_hash_map<std::uintptr_t, unwind::Frame> frames_;
};

}  // namespace stint
