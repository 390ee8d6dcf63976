// Hooks each module that has a stub. Constructors of other modules may call into one before its own
// run, or start threads that do, so all that were loaded together are hooked together.
#include "runtime/linking.h"
#include "runtime/lock.h"
#include "runtime/module_file.h"
#include "runtime/patching.h"
#include "runtime/process.h"
#include "runtime/scopes.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

void attach(Thread& thread, Module& module, const abi::StubModule& stub) {
  module.tail_call_trampoline = stub.tail_call_trampoline;
  module.is_attached = true;
  __builtin_memcpy(stub.calls, &scope_calls(), std::min(stub.calls_size, sizeof(stint_calls_)));
  if (!hook_module(module, stub)) {
    note_problem(raw::Problem::unpatchable_module);
    module.identity.is_unpatched = 1;
    if (record_of(module) != 0) module.record->is_unpatched = 1;
  } else if (!module.functions.empty()) {
    note_function_hooks(thread, raw::HookKind::sled);
  }
}

// Attaching fills in its calls, and they stay until it is unmapped, even after its destructors.
bool is_from_earlier_load(const abi::StubModule* stub) {
  return stub != nullptr && word_at(address_of(stub->calls)) != 0;
}

// The loader lists modules in the order that it loaded them, and has relocated them all by now.
void attach_loaded_with(Thread& thread, const link_map* entry) {
  while (entry->l_prev != nullptr && !is_from_earlier_load(find_stub(*entry->l_prev))) {
    entry = entry->l_prev;
  }
  for (; entry != nullptr; entry = entry->l_next) {
    const abi::StubModule* stub = find_stub(*entry);
    if (stub == nullptr || is_from_earlier_load(stub)) continue;
    Module& module = module_at(address_of(stub));
    if (module.contains(address_of(stub))) attach(thread, module, *stub);
  }
}

template <typename Work>
void as_overhead(Work work) {
  Thread& thread = current_thread();
  if (!is_recording() || thread.busy != 0) return;
  const Busy busy(thread, address_of(&work));
  advance(thread, now());
  work(thread);
  skip_overhead(thread);
}

[[gnu::constructor]] void attach_at_start() {
  if (is_linked_in()) return;
  as_overhead([](Thread& thread) {
    const link_map* own = module_at(address_of(attach_at_start)).loader_entry;
    if (own != nullptr) attach_loaded_with(thread, own);
  });
}

}  // namespace

STINT_EXPORT void stint_attach_module(const abi::StubModule* stub) {
  as_overhead([stub](Thread& thread) {
    retire_unloaded_modules();
    Module& module = module_at(address_of(stub));
    if (!module.contains(address_of(stub)) || module.is_attached) return;
    if (!is_linked_in()) attach_loaded_with(thread, module.loader_entry);
    if (!module.is_attached) attach(thread, module, *stub);
  });
}

STINT_EXPORT void stint_detach_module(const abi::StubModule* stub) {
  if (is_recording()) release_module(module_at(address_of(stub)));
}

}  // namespace stint::runtime
