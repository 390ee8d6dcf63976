#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

#include "model/profile.h"
#include "record/waiting/blocked_call.h"
#include "record/waiting/remote_unwinder.h"

namespace stint {

struct Wait {
  WaitKind kind = WaitKind::other;
  RemoteStack stack;
};

// Looks at one thread of another process through /proc. It sends no signal and stops nothing, so
// the thread cannot tell. It holds no descriptors, since threads can outnumber them.
class WaitProbe {
 public:
  enum class State : std::uint8_t {
    unseen,   // Running, ended, or closed to us.
    blocked,  // In a wait that describe() has not been asked about.
    still,    // It has not run since describe() last answered.
  };

  WaitProbe(pid_t process, pid_t thread);

  State look();

  // After look() has said `blocked`. Tells only the kind if there is no unwinder, or if the thread
  // has run since, as its stack and whatever the caller read of it may then be another wait's.
  Wait describe(RemoteUnwinder* unwinder, std::uintptr_t fence);

 private:
  std::string read(const char* name) const;

  pid_t process_;
  pid_t thread_;
  std::string folder_;
  std::string turns_;  // The scheduler's account of the thread: it changes whenever that runs.
  BlockedCall call_;
  bool described_ = false;
};

}  // namespace stint
