#pragma once

#include <filesystem>
#include <thread>

#include "format/raw.h"

namespace stint {

// While it lives, looks in on the blocked threads of a session's processes, and leaves in the
// session's folder where and why they wait. The runtime measures only for how long: to look from
// inside it would need a signal, which would interrupt the wait.
//
// Where Yama restricts tracing, as on Ubuntu, only an ancestor of a process may look at it.
class WaitObserver {
 public:
  // `session` is the shared header.
  WaitObserver(const std::filesystem::path& folder, raw::Session& session);

 private:
  std::jthread thread_;
};

// Has the session's observer, in whichever process, save what it has found. Gives up soon.
void refresh_observed_waits(raw::Session& session);

}  // namespace stint
