// Pauses, resumes and resets all the processes of a session. See store/raw_baseline.h.
#pragma once

#include "record/session.h"
#include "store/raw_baseline.h"

namespace stint {

class Switcher {
 public:
  explicit Switcher(Session& session)
      : session_(session), switches_(session.folder(), session.header()) {}

  void serve(const raw::Request& request);

 private:
  Session& session_;
  Switches switches_;
};

}  // namespace stint
