#include "runtime/modules.h"

#include <algorithm>
#include <atomic>

#include "runtime/arena.h"
#include "runtime/linking.h"
#include "runtime/lock.h"
#include "runtime/memory.h"
#include "runtime/module_file.h"

namespace stint::runtime {
namespace {

std::atomic<Module*> module_list;
Module no_module;
Pool<raw::Module, raw::BlockKind::modules> module_records;

Module* find_loaded(Address address) {
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    if (module->contains(address) && module->gate == 0) return module;
  }
  return nullptr;
}

void set_unloaded(Module& module, bool unloaded) {
  module.gate = unloaded ? kUnloaded : 0;
  for (Function& function : module.functions) {
    function.gate = (function.gate & kDemoted) | module.gate;
  }
}

bool is_same_load(const Module& a, const Module& b) {
  return a.begin == b.begin && a.path == b.path && a.identity.build_id == b.identity.build_id &&
         a.identity.file_size == b.identity.file_size &&
         a.identity.modified_ns == b.identity.modified_ns;
}

bool describe_module_at(Address address, Module& module) {
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0 ||
      !read_program_headers(found, module)) {
    return false;
  }
  find_module_file(module);
  return true;
}

Module* discover(Address address) {
  Module described{};
  if (!describe_module_at(address, described)) return nullptr;
  for (Module* known = first_module(); known != nullptr; known = known->next) {
    if (!is_same_load(*known, described)) continue;
    known->loader_entry = described.loader_entry;
    known->begin_catch = nullptr;
    set_unloaded(*known, false);
    return known;
  }

  auto* module = allocate<Module>();
  char* path = allocate<char>(described.path.size() + 1);
  if (module == nullptr || path == nullptr) return nullptr;
  std::ranges::copy(described.path, path);
  *module = described;
  module->next = first_module();
  module->path = {path, described.path.size()};
  module_list = module;
  return module;
}

bool is_still_loaded(const Module& module) {
  Module described{};
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(module.begin), &found) == 0 &&
         found.dlfo_link_map == module.loader_entry && read_program_headers(found, described) &&
         described.end == module.end && described.identity.build_id == module.identity.build_id;
}

}  // namespace

Function* Module::function_within(Address from, Address to) const {
  const auto found = std::ranges::lower_bound(functions, from, {}, &Function::entry);
  return found != functions.end() && found->entry < to ? &*found : nullptr;
}

void (*on_module_unloaded)();

Module* first_module() { return module_list.load(std::memory_order_acquire); }

Module& module_at(Address address) {
  if (Module* module = find_loaded(address)) return *module;
  const LibcCall libc;
  Module* module = discover(address);
  return module != nullptr ? *module : no_module;
}

raw::Ref record_of(Module& module) {
  if (module.record != nullptr || &module == &no_module) return address_of(module.record);
  const Lock lock;
  if (module.record == nullptr) {
    const raw::Ref path = append_text(module.path);
    raw::Module* record = path != 0 ? module_records.take(nullptr) : nullptr;
    if (record == nullptr) return 0;
    *record = module.identity;
    record->is_runtime = is_runtime_code(module.begin);
    publish(record->path, path);
    module.record = record;
  }
  return address_of(module.record);
}

void forget_module_records() {
  module_records = {};
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    module->record = nullptr;
  }
}

void retire_unloaded_modules() {
  const LibcCall libc;
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    if (module->gate == 0 && !module->is_attached && !is_still_loaded(*module)) {
      set_unloaded(*module, true);
      if (on_module_unloaded != nullptr) on_module_unloaded();
    }
  }
}

}  // namespace stint::runtime
