// The runtime's side of the macros in stint.h.
#pragma once

#include <stint.h>

namespace stint::runtime {

const stint_calls_& scope_calls();

}  // namespace stint::runtime
