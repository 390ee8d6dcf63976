// A forked child gets a file of its own, and carries on in the frames that it inherited.
#pragma once

namespace stint::runtime {

// Looks up libc's functions now, since signal handlers may call them.
void find_fork_functions();

void follow_forks();
// If set, it is called first in each child.
extern void (*on_fork_in_child)();

}  // namespace stint::runtime
