// Sleds exist only on x86-64. Here no module lists any, so there is never anything to switch.
#include "runtime/sleds.h"

namespace stint::runtime {

// Nothing calls these, but a record that starts with a zero counts as unused.
HookTable recording_hooks() { return {1}; }
HookTable idle_hooks() { return {1}; }

void install_sled(Sled /*sled*/) {}
Address entry_hook_return(Address entry) { return entry; }
bool can_switch_entry(Address /*entry*/) { return false; }
void switch_entry_to_hook(Address /*entry*/) {}
void switch_entry_to_counter(Address /*entry*/, std::size_t /*counter*/) {}
void switch_exit(Sled /*sled*/, bool /*hooked*/) {}
bool is_hook_instruction(Address /*pc*/) { return false; }

}  // namespace stint::runtime
