// What keeps a test's allocation, and the function that makes it, in the compiled program.
#pragma once

#ifdef __cplusplus
#define SITE extern "C" __attribute__((noinline))
#else
#define SITE __attribute__((noinline))
#endif

// Also stands in the way of a tail call.
static inline __attribute__((always_inline)) void* keep(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

#define CHECK(condition) ((condition) ? (void)0 : __builtin_trap())
