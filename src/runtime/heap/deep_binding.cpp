#include "runtime/heap/deep_binding.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <span>
#include <string_view>

#include "runtime/heap/allocator.h"
#include "runtime/module_file.h"

namespace stint::runtime {
namespace {

struct Redirection {
  std::string_view name;
  Address real;
};

// The loader has made these addresses absolute.
Address dynamic_address(const link_map& library, ElfW(Sxword) tag) {
  const ElfW(Dyn)* entry = library.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_un.d_ptr;
}

int protection_at(const dl_find_object& library, Address address) {
  for (const ElfW(Phdr) & segment : program_headers(library)) {
    if (segment.p_type == PT_LOAD &&
        address - library.dlfo_link_map->l_addr - segment.p_vaddr < segment.p_memsz) {
      return PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0) |
             ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0);
    }
  }
  return PROT_NONE;
}

}  // namespace

void redirect_libc_symbols() {
  dl_find_object libc{};
  if (!allocator.is_glibc || allocator.malloc_is_hidden ||
      _dl_find_object(reinterpret_cast<void*>(allocator.malloc), &libc) != 0) {
    return;
  }
  const link_map& library = *libc.dlfo_link_map;
  // Linkers put the names straight after the symbols.
  const Address symbols = dynamic_address(library, DT_SYMTAB);
  const Address names = dynamic_address(library, DT_STRTAB);
  const int protection = protection_at(libc, symbols);
  const Address first_page = symbols / getauxval(AT_PAGESZ) * getauxval(AT_PAGESZ);
  const auto protect = [&](int rights) {
    return system_call(SYS_mprotect, first_page, names - first_page, rights) == 0;
  };
  if (names <= symbols || protection == PROT_NONE || !protect(protection | PROT_WRITE)) return;

  // A function that another library wraps stays: that library may yet ask for the next definition.
  const Redirection redirections[] = {
      {"malloc", address_of(allocator.malloc)},
      {"free", address_of(allocator.free)},
      {"calloc", address_of(allocator.calloc)},
      {"realloc", address_of(allocator.realloc)},
      {"memalign", address_of(allocator.memalign)},
      {"posix_memalign", address_of(allocator.posix_memalign)},
      {"aligned_alloc", address_of(allocator.aligned_alloc)},
      {"valloc", address_of(allocator.valloc)},
      {"pvalloc", address_of(allocator.pvalloc)},
  };
  const std::size_t count = (names - symbols) / sizeof(ElfW(Sym));
  for (ElfW(Sym) & symbol : std::span(reinterpret_cast<ElfW(Sym)*>(symbols), count)) {
    for (const auto& [name, real] : redirections) {
      if (library.l_addr + symbol.st_value == real &&
          reinterpret_cast<const char*>(names + symbol.st_name) == name) {
        symbol.st_value = address_of(dlsym(RTLD_DEFAULT, name.data())) - library.l_addr;
      }
    }
  }
  protect(protection);
}

}  // namespace stint::runtime
