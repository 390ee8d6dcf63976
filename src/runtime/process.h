// Starts and ends the recording of a process.
#pragma once

#include "runtime/thread.h"

namespace stint::runtime {

// False outside a session, and in a forked child that got no file.
bool is_recording();

// Opens the arena for a new program image or a forked child, and attaches the calling thread.
bool start_image(StackRange stack, bool forked);

// Ends the recording for good, after which the runtime makes no more system calls.
void abandon_recording();

// Tell the runtime what the program has, which decides whether it is sampled. The caller is Busy.
void note_function_hooks(Thread& thread, raw::HookKind hook);
void note_scopes(Thread& thread);

}  // namespace stint::runtime
