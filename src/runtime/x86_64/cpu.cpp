#include "runtime/cpu.h"

#define _Bool bool  // NOLINT: the header below is written for C.
#include <sys/platform/x86.h>

namespace stint::runtime {
namespace {

constexpr unsigned kUpToAvx512 = 0xe7;
bool has_xsave;

}  // namespace

// glibc has asked already, and in a virtual machine asking is slow.
void VectorRegisters::detect() { has_xsave = CPU_FEATURE_PRESENT(OSXSAVE); }

void VectorRegisters::save() {
  if (has_xsave) {
    asm volatile("xsave64 %0" : "+m"(area_) : "a"(kUpToAvx512), "d"(0) : "memory");
  } else {
    asm volatile("fxsave64 %0" : "+m"(area_) : : "memory");
  }
}

void VectorRegisters::restore() {
  if (has_xsave) {
    asm volatile("xrstor64 %0" : : "m"(area_), "a"(kUpToAvx512), "d"(0) : "memory");
  } else {
    asm volatile("fxrstor64 %0" : : "m"(area_) : "memory");
  }
}

}  // namespace stint::runtime
