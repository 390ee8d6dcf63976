// The machine code in sleds, and the hooks that they call. After load, each switch is one store
// within an aligned eight-byte word that leaves instruction boundaries alone, so other threads may
// be running the code meanwhile.
#pragma once

#include <array>
#include <cstddef>

#include "format/stub_abi.h"
#include "runtime/cpu.h"

namespace stint::runtime {

struct Sled {
  Address address;
  abi::SledKind kind;
};

inline constexpr std::size_t kLongestSled = 11;

// Values for Thread::hooks.
using HookTable = std::array<std::uint64_t, 3>;
HookTable recording_hooks();
HookTable idle_hooks();

// Rewrites a sled as the compiler left it to call its hook. No thread may be running it.
void install_sled(Sled sled);

// The address that the entry's hook returns to, which is the key of the function's sites.
Address entry_hook_return(Address entry);

// Whether the entry sled is aligned so that it can be switched.
bool can_switch_entry(Address entry);
void switch_entry_to_hook(Address entry);
void switch_entry_to_counter(Address entry, std::size_t counter);
void switch_exit(Sled sled, bool hooked);

// Whether the instruction that follows a tail-call sled jumps straight to a timed function.
bool jumps_to_timed_function(Address after_hook);

// Where the call before `return_address` goes, if it looks like a direct one; otherwise 0.
[[gnu::always_inline]] inline Address direct_call_target(Address return_address) {
  constexpr std::uint8_t kNearCall = 0xe8;
  std::int32_t distance = 0;
  __builtin_memcpy(&distance, reinterpret_cast<const void*>(return_address - 4), sizeof(distance));
  return *reinterpret_cast<const std::uint8_t*>(return_address - 5) == kNearCall
             ? return_address + distance
             : 0;
}

bool is_hook_instruction(Address pc);

}  // namespace stint::runtime

// An empty function whose sleds are hooked, for calibration.
extern "C" [[gnu::visibility("hidden")]] void stint_empty_function();
