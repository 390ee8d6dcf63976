// Switches functions between timing and counting by rewriting their sleds.
#pragma once

#include "format/stub_abi.h"
#include "runtime/modules.h"

namespace stint::runtime {

// Hooks every function of a module that has just been loaded. Returns false if its code cannot be
// written.
bool hook_module(Module& module, const abi::StubModule& stub);
// The module may be unmapped from now on.
void release_module(Module& module);

// Where the code can no longer be written, the hooks stay and do the counting.
void demote(Module& module, Function& function);
void promote(Function& function);

// Even when demoted, these functions go on calling the entry hook, which attaches new threads.
void keep_entry_hooked(Function& function);
void keep_all_entries_hooked();

// Unhooks the exits of demoted functions whose last timed call has ended.
void finish_demotions();

// Gives the function one of the per-thread counters, if it has none. The caller holds the Lock.
bool assign_counter(Module& module, Function& function);

// Tells a forked child's new arena which function each counter stands for.
void republish_counters(std::size_t counters);

}  // namespace stint::runtime
