/* Offsets from %gs, which points at the current thread's block. Patched code and assembly use
 * them; runtime/thread.h checks them against the structs. The first four are part of the stub's
 * ABI and never move. */
#pragma once

#define STINT_GS_ENTRY_HOOK 0
#define STINT_GS_RETURN_HOOK 8
#define STINT_GS_TAIL_CALL_HOOK 16
#define STINT_GS_FENCE 24
#define STINT_GS_STACK_LOW 2040
#define STINT_GS_COUNTERS 2048
