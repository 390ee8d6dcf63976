#include "runtime/patching.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/lock.h"
#include "runtime/thread.h"

namespace stint::runtime {
namespace {

Pool<raw::Demotion, raw::BlockKind::demotions> demotion_records;
// Demoted functions whose exits are still hooked, because a timed call was open.
std::atomic<Function*> draining;
bool all_keep_entry_hooks;

// Keeps a range of code writable. It stays executable, as other threads may be in it.
class WritableCode {
 public:
  WritableCode() = default;
  WritableCode(const WritableCode&) = delete;
  WritableCode& operator=(const WritableCode&) = delete;
  ~WritableCode() { close(); }

  bool open(Address begin, Address end) {
    if (begin >= begin_ && end <= end_) return true;
    close();
    begin = begin / kPageBytes * kPageBytes;
    end = round_up(end, kPageBytes);
    // A program that has made its code writable patches it itself, and needs it to stay so.
    if (is_writable(begin) || is_writable(end - kPageBytes)) return false;
    if (system_call(SYS_mprotect, begin, end - begin, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
      return false;
    }
    begin_ = begin;
    end_ = end;
    return true;
  }
  bool open(Address sled) { return open(sled, sled + kLongestSled); }

  // Taking a right away interrupts every processor that runs this process, so each of them sees all
  // earlier stores, and publishes its own.
  void close() {
    if (begin_ != end_) system_call(SYS_mprotect, begin_, end_ - begin_, PROT_READ | PROT_EXEC);
    begin_ = end_ = 0;
  }

 private:
  Address begin_ = 0;
  Address end_ = 0;
};

template <typename Row, typename Visit>
void for_each_row(const Row* begin, const Row* end, Visit visit) {
  for (const Row* row = begin; row != end; ++row) {
    // XRay's further kinds are events that the program logs itself.
    if (row->kind <= abi::SledKind::tail_call)
      visit(Sled{address_of(row) + row->offset, row->kind});
  }
}

template <typename Visit>
void for_each_sled(const abi::StubModule& stub, const Module& module, Visit visit) {
  if (!abi::kHasSleds) return;
  // A linker may keep the rows of code that it dropped.
  const auto visit_if_linked = [&](Sled sled) {
    if (sled.address > module.begin && sled.address < module.end) visit(sled);
  };
  for_each_row(stub.sleds_begin, stub.sleds_end, visit_if_linked);
  for_each_row(stub.xray_begin, stub.xray_end, visit_if_linked);
}

bool list_functions(Module& module, const abi::StubModule& stub) {
  std::size_t entries = 0;
  std::size_t exits = 0;
  for_each_sled(stub, module,
                [&](Sled sled) { ++(sled.kind == abi::SledKind::entry ? entries : exits); });
  auto* functions = allocate<Function>(entries);
  auto* next_exit = allocate<Sled>(exits);
  if (functions == nullptr || next_exit == nullptr) return false;

  std::size_t count = 0;
  for_each_sled(stub, module, [&](Sled sled) {
    if (sled.kind == abi::SledKind::entry) {
      functions[count].entry = sled.address;
      functions[count++].exits_begin = next_exit;
    } else if (count > 0) {
      *next_exit++ = sled;
      ++functions[count - 1].exit_count;
    }
  });
  std::ranges::sort(functions, functions + count, {}, &Function::entry);
  module.functions = {functions, count};
  return true;
}

bool switch_exits(WritableCode& code, Function& function, bool hooked) {
  for (const Sled& exit : function.exits()) {
    if (!code.open(exit.address)) return false;
    switch_exit(exit, hooked);
    function.exits_unhooked = function.exits_unhooked || !hooked;
  }
  function.exits_unhooked = !hooked;
  return true;
}

bool hook_entry(WritableCode& code, Function& function) {
  if (function.counts_inline && code.open(function.entry)) {
    switch_entry_to_hook(function.entry);
    function.counts_inline = false;
  }
  return !function.counts_inline;
}

bool has_open_call(const Function& function) {
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    const Site* site = thread->tree.find_site(entry_hook_return(function.entry));
    if (site != nullptr && __atomic_load_n(&site->open, __ATOMIC_RELAXED) > 0) return true;
  }
  return false;
}

// Takes off the list the functions that `is_done` accepts.
template <typename IsDone>
void stop_draining(IsDone is_done) {
  Function* kept = nullptr;
  for (Function* function = draining; function != nullptr;) {
    Function* const next = function->next_draining;
    if (!is_done(*function)) function->next_draining = std::exchange(kept, function);
    function = next;
  }
  draining = kept;
}

bool publish_counter(Module& module, const Function& function) {
  const raw::Ref module_record = record_of(module);
  raw::Demotion* record = module_record != 0 ? demotion_records.take(nullptr) : nullptr;
  if (record == nullptr) return false;
  record->address = function.entry - module.bias;
  record->counter = function.counter_plus_one - 1;
  publish(record->module, module_record);
  return true;
}

}  // namespace

bool hook_module(Module& module, const abi::StubModule& stub) {
  const Lock lock;
  Address begin = module.end;
  Address end = module.begin;
  for_each_sled(stub, module, [&](Sled sled) {
    begin = std::min(begin, sled.address);
    end = std::max(end, sled.address + kLongestSled);
  });
  if (begin >= end) return true;
  WritableCode code;
  const bool was_linked_writable = is_writable(begin) && is_writable(end - 1);
  if (!(was_linked_writable || code.open(begin, end)) ||
      (module.functions.empty() && !list_functions(module, stub))) {
    return false;
  }
  // One call copies all the pages, in place of a fault for each.
  system_call(SYS_madvise, begin / kPageBytes * kPageBytes, end - begin, MADV_POPULATE_WRITE);
  for_each_sled(stub, module, install_sled);
  // A library that comes back starts afresh, but keeps its counters.
  for (Function& function : module.functions) {
    function.gate = 0;
    function.counts_inline = function.exits_unhooked = false;
  }
  return true;
}

void release_module(Module& module) {
  const Lock lock;
  module.is_attached = false;
  stop_draining([&](const Function& function) { return module.contains(function.entry); });
}

bool assign_counter(Module& module, Function& function) {
  if (function.counter_plus_one != 0) return true;
  if (!add_counter()) return false;
  function.counter_plus_one = image->counters;
  if (!publish_counter(module, function)) function.counter_plus_one = 0;
  return function.counter_plus_one != 0;
}

void demote(Module& module, Function& function) {
  const Lock lock;
  if (function.gate != 0) return;
  function.gate = kDemoted;
  WritableCode code;
  if (!module.is_attached || !code.open(function.entry)) return;
  if (!function.keeps_entry_hook && !all_keep_entry_hooks && can_switch_entry(function.entry) &&
      assign_counter(module, function)) {
    switch_entry_to_counter(function.entry, function.counter_plus_one - 1);
    function.counts_inline = true;
  }
  // From here on, another thread's entry hook either sees the gate or is seen as an open call.
  if (first_thread()->next != nullptr) code.close();
  if (has_open_call(function)) {
    function.next_draining = draining.exchange(&function);
  } else {
    switch_exits(code, function, false);
  }
}

void promote(Function& function) {
  const Lock lock;
  if (function.gate != kDemoted || !module_at(function.entry).is_attached) return;
  WritableCode code;
  if (function.exits_unhooked && !switch_exits(code, function, true)) return;
  code.close();
  if (!hook_entry(code, function)) return;
  stop_draining([&](const Function& other) { return &other == &function; });
  ++function.promotions;
  function.gate = 0;
}

void keep_entry_hooked(Function& function) {
  const Lock lock;
  WritableCode code;
  function.keeps_entry_hook = true;
  hook_entry(code, function);
}

void keep_all_entries_hooked() {
  const Lock lock;
  if (std::exchange(all_keep_entry_hooks, true)) return;
  WritableCode code;
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    if (!module->is_attached) continue;
    for (Function& function : module->functions) hook_entry(code, function);
  }
}

void finish_demotions() {
  if (draining.load(std::memory_order_relaxed) == nullptr) return;
  const Lock lock;
  WritableCode code;
  stop_draining([&](Function& function) {
    if (has_open_call(function)) return false;
    switch_exits(code, function, false);
    return true;
  });
}

void republish_counters(std::size_t counters) {
  demotion_records = {};
  image->counters = counters;
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    for (const Function& function : module->functions) {
      if (function.counter_plus_one != 0) publish_counter(*module, function);
    }
  }
}

}  // namespace stint::runtime
