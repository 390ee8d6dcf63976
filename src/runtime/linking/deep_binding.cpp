#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <span>
#include <string_view>

#include "runtime/linking.h"
#include "runtime/module_file.h"

namespace stint::runtime {
namespace {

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

void redirect(const link_map& libc, std::span<ElfW(Sym)> symbols, const char* name) {
  // Where another library wraps the function too, this matches nothing. That library may yet ask
  // for the next definition, and must not get ours.
  const Address next = address_of(dlsym(RTLD_NEXT, name)) - libc.l_addr;
  const Address wrapper = address_of(dlsym(RTLD_DEFAULT, name));
  if (!is_runtime_code(wrapper)) return;
  const auto* names = reinterpret_cast<const char*>(dynamic_address(libc, DT_STRTAB));
  for (ElfW(Sym) & symbol : symbols) {
    if (symbol.st_value == next && std::string_view(names + symbol.st_name) == name) {
      symbol.st_value = wrapper - libc.l_addr;
    }
  }
}

}  // namespace

void redirect_libc_symbols(std::initializer_list<const char*> names) {
  dl_find_object libc{};
  if (_dl_find_object(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &libc) != 0) return;
  // Linkers put the names straight after the symbols.
  const Address begin = dynamic_address(*libc.dlfo_link_map, DT_SYMTAB);
  const Address end = dynamic_address(*libc.dlfo_link_map, DT_STRTAB);
  const int protection = protection_at(libc, begin);
  const Address first_page = begin / getauxval(AT_PAGESZ) * getauxval(AT_PAGESZ);
  const auto protect = [&](int rights) {
    return system_call(SYS_mprotect, first_page, end - first_page, rights) == 0;
  };
  if (end <= begin || protection == PROT_NONE || !protect(protection | PROT_WRITE)) return;
  const std::span symbols(reinterpret_cast<ElfW(Sym)*>(begin), (end - begin) / sizeof(ElfW(Sym)));
  for (const char* name : names) redirect(*libc.dlfo_link_map, symbols, name);
  protect(protection);
}

}  // namespace stint::runtime
