// Tells which file a loaded module came from, exactly enough that no other build is taken for it.
#pragma once

#include <link.h>

#include "runtime/modules.h"

namespace stint::runtime {

std::span<const ElfW(Phdr)> program_headers(const dl_find_object& found);

// Fills in the module's address range and build id. The caller holds a LibcCall.
bool read_program_headers(const dl_find_object& found, Module& module);

// Null if the module has no stub, or its linker dropped the note.
const abi::StubModule* find_stub(const link_map& entry);

// Fills in its absolute path, size and date. The caller holds a LibcCall.
void find_module_file(Module& module);

}  // namespace stint::runtime
