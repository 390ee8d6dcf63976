// See static.cmake for how the runtime is made fit to link into a program.
#include <string_view>

#include "runtime/cpu.h"
#include "runtime/linking.h"

namespace stint::runtime {

struct RealSymbol {
  const char* name;  // Null in the last.
  void* address;
};
extern "C" const RealSymbol stint_real_symbols[];
extern "C" const char stint_code_begin[];
extern "C" const char stint_code_end[];

namespace {

void (*exit_handler)(void*);

// libc registers the destructors before any handler can be, so this has to be the last of those.
void call_exit_handler() { exit_handler(nullptr); }
[[gnu::used, gnu::section(".fini_array.00000")]] void (*last_destructor)() = call_exit_handler;

void note_thread_storage() { has_thread_storage = true; }
[[gnu::used, gnu::section(".preinit_array")]] void (*first_initializer)() = note_thread_storage;

}  // namespace

bool has_thread_storage;

bool is_linked_in() { return true; }

bool is_runtime_code(Address address) {
  return address >= address_of(stint_code_begin) && address < address_of(stint_code_end);
}

void* find_next_symbol(const char* name, const char* /*version*/) {
  const RealSymbol* symbol = stint_real_symbols;
  while (symbol->name != nullptr && std::string_view(symbol->name) != name) ++symbol;
  return symbol->address;
}

void* find_symbol_for(const link_map& /*library*/, const char* /*name*/) { return nullptr; }

void redirect_libc_symbols(std::initializer_list<const char*> /*names*/) {}

void call_last_at_exit(void (*handler)(void*)) { exit_handler = handler; }

}  // namespace stint::runtime
