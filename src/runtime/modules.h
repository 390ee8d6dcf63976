// The executable and its libraries, found as their code is met.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "format/raw.h"
#include "runtime/sleds.h"
#include "unwind/eh_frame.h"

struct link_map;

namespace stint::runtime {

// Says whether something may be timed: hooks go ahead only if it is zero.
class Gate {
 public:
  Gate& operator=(std::uint8_t reasons) {
    __atomic_store_n(&reasons_, reasons, __ATOMIC_RELAXED);
    return *this;
  }
  operator std::uint8_t() const { return __atomic_load_n(&reasons_, __ATOMIC_RELAXED); }

 private:
  std::uint8_t reasons_;
};
inline constexpr std::uint8_t kDemoted = 1;
inline constexpr std::uint8_t kUnloaded = 2;

// A function that has sleds.
struct Function {
  Address entry;
  const Sled* exits_begin;
  std::uint32_t exit_count;
  std::uint32_t counter_plus_one;  // 0 until its entry first becomes an increment.
  Gate gate;
  bool counts_inline;
  bool keeps_entry_hook;  // A thread that has not met the runtime may start here.
  bool exits_unhooked;
  bool is_paused;  // Demoted only until the pause is over.
  std::uint8_t promotions;
  Function* next_draining;

  std::span<const Sled> exits() const { return {exits_begin, exit_count}; }
};

// Never freed: a library that comes back to the same address gets its old entry, so that loading it
// again and again needs no more memory.
struct Module {
  Module* next;
  const link_map* loader_entry;
  Address begin;
  Address end;
  Address bias;
  Gate gate;
  bool is_attached;  // From its hooking to its stub's destructor: its code may be patched.
  std::string_view path;
  raw::Module identity;
  raw::Module* record;
  unwind::Tables tables;
  std::span<Function> functions;  // By address.
  void (*tail_call_trampoline)();
  void* (*begin_catch)(void*);  // That of the C++ library which this module uses.

  bool contains(Address address) const { return address - begin < end - begin; }
  // The function whose entry sled starts in [from, to), or null.
  Function* function_within(Address from, Address to) const;
};

// The module that holds `address`; one that stands for all other code if none does.
Module& module_at(Address address);
Module* first_module();

// The module's record in the arena, or 0.
raw::Ref record_of(Module& module);
void forget_module_records();

// Call after libraries may have gone.
void retire_unloaded_modules();
// If set, it is told when one has.
extern void (*on_module_unloaded)();

}  // namespace stint::runtime
