// The runtime's side of the macros in stint.h.
#pragma once

#include <stint.h>

namespace stint::runtime {

extern const stint_calls_ kScopeCalls;

}  // namespace stint::runtime
