#include "runtime/cpu.h"

#include <cpuid.h>

namespace stint::runtime {
namespace {

constexpr unsigned kUpToAvx512 = 0xe7;
bool has_xsave;

}  // namespace

void VectorRegisters::detect() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __cpuid(1, eax, ebx, ecx, edx);
  has_xsave = (ecx & bit_OSXSAVE) != 0;
}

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
