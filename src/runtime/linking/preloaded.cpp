#include <dlfcn.h>
#include <link.h>

#include "runtime/cpu.h"
#include "runtime/linking.h"
#include "runtime/next_symbol.h"

// The linker defines these for each library.
extern "C" const char library_begin[] asm("__ehdr_start");
extern "C" const char library_end[] asm("_etext");
asm(".hidden __ehdr_start, _etext");

namespace stint::runtime {

bool has_thread_storage = true;

bool is_linked_in() { return false; }

bool is_runtime_code(Address address) {
  return address >= address_of(library_begin) && address < address_of(library_end);
}

// Before glibc 2.36, RTLD_NEXT finds the oldest of several versions.
void* find_next_symbol(const char* name, const char* version) {
  return version != nullptr ? dlvsym(RTLD_NEXT, name, version) : dlsym(RTLD_NEXT, name);
}

void* find_symbol_for(const link_map& library, const char* name) {
  void* handle = dlopen(library.l_name, RTLD_LAZY | RTLD_NOLOAD);
  void* found = dlsym(handle, name);
  next_symbol<int(void*)>("dlclose")(handle);
  return found;
}

// Registered first and for no library, it runs last. The executable may have a __cxa_atexit of its
// own that does not work yet, as ThreadSanitizer's does not.
void call_last_at_exit(void (*handler)(void*)) {
  next_symbol<int(void (*)(void*), void*, void*)>("__cxa_atexit")(handler, nullptr, nullptr);
}

}  // namespace stint::runtime
