#pragma once

#include <sys/types.h>

#include "support/descriptor.h"

namespace stint {

// The terminal of a job that the launcher leads. In its place the program would have led, and
// starting a group of its own, as `timeout` does, would not have put it in the background.
class JobTerminal {
 public:
  // Call while standard output is still the program's.
  JobTerminal();
  JobTerminal(const JobTerminal&) = delete;
  JobTerminal& operator=(const JobTerminal&) = delete;
  ~JobTerminal() { take_back(); }

  bool exists() const { return static_cast<bool>(terminal_); }
  int descriptor() const { return terminal_.get(); }
  // Gives the foreground to the program's own group, if it has one and the job is there.
  // Returns whether it did.
  bool follow(pid_t program);
  // Returns whether the program had it.
  bool take_back();

 private:
  Descriptor terminal_;
  pid_t lent_to_ = 0;
};

}  // namespace stint
