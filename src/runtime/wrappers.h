// The libc functions through which the runtime learns of threads, signal stacks and unloading.
#pragma once

namespace stint::runtime {

// Looks up libc's functions now, since doing so later would clear the program's dlerror.
void find_thread_functions();

}  // namespace stint::runtime
