/* Calls that keep values in registers which an ordinary call may change, and prints a digest. */
#include "probe.h"

#ifdef __clang__
#define MOST __attribute__((preserve_most))
#define IN_REGISTERS __attribute__((regcall))
#else
#define MOST __attribute__((no_caller_saved_registers, target("general-regs-only")))
#define IN_REGISTERS
#endif

typedef unsigned long Word;
typedef struct {
  Word a, b, c, d, e, f, g, h;
} Wide;

MOST KEEP void preserving(void) { EFFECT(); }
IN_REGISTERS KEEP Wide rotate(Wide x) { return (Wide){x.b, x.c, x.d, x.e, x.f, x.g, x.h, x.a + 1}; }
__attribute__((ms_abi)) KEEP Word windows(Word a, Word b, Word c, Word d, Word e, double f) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + (Word)f;
}
/* Without noipa, gcc lets callers rely on the registers that this leaves alone. */
__attribute__((noinline)) static Word known(Word x) {
  EFFECT();
  return x + 1;
}
/* Realigning such a frame copies the return address. */
KEEP Word realigned(Word size) {
  _Alignas(128) volatile char fixed[128];
  volatile char varying[size];
  fixed[0] = varying[0] = (char)size;
  return fixed[0] + varying[0];
}

int main(int argc, char** argv) {
  Wide x = {argc, argv[0] != NULL, 3, 4, 5, 6, 7, 8};
  for (int round = 0; round < HOT_CALLS; ++round) {
    x.a += known(x.h) ^ x.b;
    preserving();
    x.c += x.d ^ known(x.e);
    x.f += windows(x.a, x.b, x.c, x.d, x.g, round) + realigned(round % 50 + 1);
    x = rotate(x);
  }
  printf("%lu\n", x.a ^ x.b ^ x.c ^ x.d ^ x.e ^ x.f ^ x.g ^ x.h);
  PRINT_COUNT(preserving, HOT_CALLS);
  PRINT_COUNT(windows, HOT_CALLS);
  PRINT_COUNT(realigned, HOT_CALLS);
  return 0;
}
