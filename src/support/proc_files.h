// What /proc says of other processes.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace stint {

// A file about the process's memory, such as "maps" or "exe". Once the first thread has left, only
// the folders of the others have these.
std::filesystem::path memory_file(pid_t process, const char* name);

// The letter that ps shows: R for running, D for waiting for a disk. 0 if the thread has gone.
char thread_state(pid_t process, pid_t thread);

}  // namespace stint
