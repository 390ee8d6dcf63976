// Starting programs, and asking after them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

#include "support/descriptor.h"

namespace stint {

using Words = std::vector<std::string>;

// As execve takes them. It points into `words`.
std::vector<char*> argument_vector(const Words& words);

// The file that become() would run; empty if there is none on PATH.
std::string find_program(const std::string& program);

// Replaces this process, searching PATH as a shell does. If that fails it says why, and returns
// the status that `env` would: 127 for a program that is not there, otherwise 126.
int become(const std::string& program, const Words& words);

// What the command prints on standard output; empty if it cannot run.
std::string output_of(const Words& words);

// A process has ended once it has exited, even if nobody has collected its status.
class ProcessWatch {
 public:
  static constexpr std::chrono::milliseconds kForever{-1};

  explicit ProcessWatch(pid_t pid);
  // A signal handler may cut the wait short.
  bool ends_within(std::chrono::milliseconds time) const;

 private:
  Descriptor process_;
};

inline bool is_running(pid_t pid) { return !ProcessWatch(pid).ends_within({}); }

}  // namespace stint
