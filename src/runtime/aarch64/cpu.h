// See runtime/cpu.h, and x86_64/cpu.h for what each name is for. Hooks here are ordinary calls, so
// none has to keep more registers than the ABI asks.
#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <csetjmp>

#include "runtime/address.h"
#include "unwind/rule.h"

#if defined(__clang__) && !defined(__clang_analyzer__)
#error "build stint for aarch64 with gcc: clang's __builtin_dwarf_cfa does not give the CFA there"
#endif

#define STINT_SLOW_PATH __attribute__((noinline))
#define STINT_USES_FLOATING_POINT

namespace stint::runtime {

inline constexpr std::uint32_t kAuditArchitecture = AUDIT_ARCH_AARCH64;
inline constexpr const char* kSpawnVersion = nullptr;

[[gnu::always_inline]] inline void prefetch_for_writing(Address address) {
  __builtin_prefetch(reinterpret_cast<void*>(address), 1);
}

template <typename... Args>
[[gnu::always_inline]] inline long system_call(long number, Args... args) {
  const long values[6] = {(long)args...};
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = values[0];
  register long x1 asm("x1") = values[1];
  register long x2 asm("x2") = values[2];
  register long x3 asm("x3") = values[3];
  register long x4 asm("x4") = values[4];
  register long x5 asm("x5") = values[5];
  asm volatile("svc #0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  return x0;
}

inline void set_thread_block(void* /*block*/) {}

[[gnu::always_inline]] inline unwind::Registers caller_registers() {
  return {.pc = address_of(__builtin_return_address(0)),
          .sp = address_of(__builtin_dwarf_cfa()),
          .fp = word_at(address_of(__builtin_frame_address(0)))};
}

inline unwind::Registers interrupted_registers(const ucontext_t& context) {
  const mcontext_t& saved = context.uc_mcontext;
  return {.pc = saved.pc,
          .sp = saved.sp,
          .fp = saved.regs[unwind::cpu::kFp],
          .link = saved.regs[unwind::cpu::kReturnAddress]};
}

Address stack_pointer_in(const __jmp_buf_tag* target);

unwind::Rule rule_without_table(Address pc, bool is_in_module);

class QuietFloatingPoint {
 public:
  QuietFloatingPoint() {
    asm volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr"
                 : "=r"(control_), "=r"(status_)
                 :
                 : "memory");
  }
  QuietFloatingPoint(const QuietFloatingPoint&) = delete;
  QuietFloatingPoint& operator=(const QuietFloatingPoint&) = delete;
  ~QuietFloatingPoint() {
    asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(control_), "r"(status_) : "memory");
  }

 private:
  std::uint64_t control_ = 0;
  std::uint64_t status_ = 0;
};

struct VectorRegisters {
  static void detect() {}
  void save() {}
  void restore() {}
};

}  // namespace stint::runtime
