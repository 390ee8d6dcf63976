// A seccomp filter may kill the program for a system call that only the runtime makes. Recording
// ends just before such a filter is installed.
#pragma once

namespace stint::runtime {

// Takes the arguments of the seccomp system call.
void before_seccomp(long operation, long program);

}  // namespace stint::runtime
