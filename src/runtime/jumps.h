// Exceptions and longjmp leave frames without passing their exits, so the runtime ends them where
// control lands.
#pragma once

namespace stint::runtime {

// Looks up libc's longjmps now, since signal handlers call them.
void find_jump_functions();

}  // namespace stint::runtime
