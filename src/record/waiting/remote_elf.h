#pragma once

#include <elf.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/module_file.h"
#include "record/waiting/remote_memory.h"
#include "unwind/eh_frame.h"

namespace stint {

// A module's identity and unwind tables. They are copied from the process's memory, which still has
// them when the file has been replaced, deleted or hidden in another mount namespace.
class RemoteElf {
 public:
  // If no ELF header lies at `header`, there are no tables and the file is empty.
  RemoteElf(const RemoteMemory& memory, std::uintptr_t header, const std::string& path);
  RemoteElf(const RemoteElf&) = delete;
  RemoteElf& operator=(const RemoteElf&) = delete;

  const ModuleFile& file() const { return file_; }
  std::uintptr_t bias() const { return bias_; }
  const unwind::Tables& tables() const { return tables_; }

 private:
  void copy_tables(const RemoteMemory& memory, const Elf64_Phdr& index,
                   std::span<const Elf64_Phdr> segments);

  ModuleFile file_;
  std::uintptr_t bias_ = 0;
  std::vector<std::uint8_t> copy_;
  unwind::Tables tables_;  // Points into `copy_`.
};

}  // namespace stint
