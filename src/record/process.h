// Starting programs, and asking after them.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace stint {

using Words = std::vector<std::string>;

// Replaces this process, searching PATH as a shell does. If that fails it says why, and returns
// the status that `env` would: 127 for a program that is not there, otherwise 126.
int become(const std::string& program, const Words& words);

// What the command prints on standard output; empty if it cannot run.
std::string output_of(const Words& words);

// False once it has exited, even if nobody has collected its status.
bool is_running(pid_t pid);

}  // namespace stint
