// What depends on how the runtime got into the program. linking/ has the two ways: preloaded, and
// linked into a static executable.
#pragma once

#include <cstdint>
#include <initializer_list>

struct link_map;

namespace stint::runtime {

// Linked in, it has no wrappers for the allocator.
bool is_linked_in();
// False while a static program's indirect functions are being resolved.
extern bool has_thread_storage;
bool is_runtime_code(std::uintptr_t address);

// See next_symbol.h.
void* find_next_symbol(const char* name, const char* version);
// The definition that a library gets from its own dependencies, or null.
void* find_symbol_for(const link_map& library, const char* name);

// A library that is loaded with RTLD_DEEPBIND finds libc's functions before the runtime's. This
// makes libc's own symbols lead to these wrappers, which must have looked up what they hide
// already.
void redirect_libc_symbols(std::initializer_list<const char*> names);

// Has `handler` called after all the program's exit handlers and destructors. Call once, at start.
void call_last_at_exit(void (*handler)(void*));

}  // namespace stint::runtime
