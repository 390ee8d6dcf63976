// Linked into every instrumented executable and shared library. It introduces the module to the
// runtime if one is loaded, and otherwise does nothing.
#include <dlfcn.h>
#include <stint.h>
#include <unistd.h>

#include <cstdlib>

#include "format/stub_abi.h"

using stint::abi::SledRow;
using stint::abi::XrayRow;

extern "C" {

// The linker defines these for the module's own tables, if it has them.
#define TABLE_BOUND(name) __asm__(name) __attribute__((weak, visibility("hidden")))
extern const SledRow sleds_begin[] TABLE_BOUND("__start_stint_sleds");
extern const SledRow sleds_end[] TABLE_BOUND("__stop_stint_sleds");
extern const XrayRow xray_begin[] TABLE_BOUND("__start_xray_instr_map");
extern const XrayRow xray_end[] TABLE_BOUND("__stop_xray_instr_map");
// gcc drops the visibility of a declaration that has an assembler name.
__asm__(".hidden __start_stint_sleds, __stop_stint_sleds");
__asm__(".hidden __start_xray_instr_map, __stop_xray_instr_map");

#if defined(__x86_64__)
[[gnu::visibility("hidden")]] void stint_tail_call_trampoline();
#else
constexpr void (*stint_tail_call_trampoline)() = nullptr;
#endif

// A static program has the runtime's own, which replaces this.
[[gnu::weak]] void stint_attach_module(const stint::abi::StubModule* module);

[[gnu::weak, gnu::visibility("default")]] void STINT_RUNTIME_MARKER();

stint_calls_ stint_runtime_;
}

namespace {

[[gnu::used]] const stint::abi::StubModule kModule __asm__("stint_stub_module") = {
    .size = sizeof(stint::abi::StubModule),
    .sleds_begin = sleds_begin,
    .sleds_end = sleds_end,
    .xray_begin = xray_begin,
    .xray_end = xray_end,
    .tail_call_trampoline = stint_tail_call_trampoline,
    .calls = &stint_runtime_,
    .calls_size = sizeof(stint_runtime_),
};

#define QUOTED(value) #value
#define NOTE(owner, type) \
  ".pushsection .note.stint, \"a\", %note; .balign 4; .long 2f - 1f, 4, " QUOTED(type) "; " \
  "1: .asciz " QUOTED(owner) "; 2: .balign 4; .long stint_stub_module - .; .popsection"
__asm__(NOTE(STINT_NOTE_OWNER, STINT_NOTE_TYPE));

stint::abi::ModuleCallback* detach_module;

// A library that dlmopen loaded sees none of the program's symbols by default. Naming dlmopen
// directly would draw a warning from every static link.
void* program_handle() {
  const auto open = reinterpret_cast<decltype(&dlmopen)>(dlsym(RTLD_DEFAULT, "dlmopen"));
  return open != nullptr ? open(LM_ID_BASE, nullptr, RTLD_LAZY) : RTLD_DEFAULT;
}

stint::abi::ModuleCallback* find(const char* symbol) {
  void* const scope = &STINT_RUNTIME_MARKER != nullptr ? RTLD_DEFAULT : program_handle();
  return reinterpret_cast<stint::abi::ModuleCallback*>(dlsym(scope, symbol));
}

bool is_set(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr && *value != '\0';
}

// A failed dlsym allocates and sets dlerror, which an unprofiled program should not see. Either
// sign may be missing: programs clear their environment, and a linker may settle a weak symbol
// itself.
void attach() {
  const bool is_attached = stint_runtime_.begin != nullptr;  // It must still learn to detach.
  if (is_attached || &STINT_RUNTIME_MARKER != nullptr || is_set(stint::abi::kSessionVariable)) {
    stint_attach_module(&kModule);
  } else if (is_set(stint::abi::kOutputVariable) || is_set(stint::abi::kReportVariable)) {
    static constexpr char kComplaint[] =
        "stint: not recording, as the stint command was not found or only a library was built with "
        "stint cc; use stint run\n";
    [[maybe_unused]] const auto ignored = write(STDERR_FILENO, kComplaint, sizeof(kComplaint) - 1);
  }
}

void detach() {
  if (detach_module != nullptr) detach_module(&kModule);
}

// Priority 0: before the module's constructors, and after its destructors.
[[gnu::used, gnu::section(".init_array.00000")]] void (*first)() = attach;
[[gnu::used, gnu::section(".fini_array.00000")]] void (*last)() = detach;

}  // namespace

void stint_attach_module(const stint::abi::StubModule* module) {
  auto* const attach_module = find(stint::abi::kAttachSymbol);
  if (attach_module == nullptr) return;
  detach_module = find(stint::abi::kDetachSymbol);
  attach_module(module);
}
