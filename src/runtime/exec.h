// Notes each attempt to start a program, so that one which goes unrecorded is not missed silently.
#pragma once

namespace stint::runtime {

// Looks up libc's functions now, since they are called after fork, where dlsym may deadlock.
void find_exec_functions();

}  // namespace stint::runtime
