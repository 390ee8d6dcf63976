// Finds the files that describe a module, and accepts only those of the very same build.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/module_file.h"
#include "symbols/elf_file.h"

namespace stint {

// The module itself or a copy of it; null if there is none.
std::unique_ptr<ElfFile> find_module(const ModuleFile& module,
                                     const std::vector<std::string>& places);

// Its separate debug file, by build id, by the debug link of `binary` (which may be null), or from
// the servers in DEBUGINFOD_URLS; null if there is none.
std::unique_ptr<ElfFile> find_debug_file(const ModuleFile& module, const ElfFile* binary,
                                         const std::vector<std::string>& places);

bool has_debug_info(const ElfFile& file);

}  // namespace stint
