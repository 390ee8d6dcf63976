// See runtime/cpu.h.
#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <csetjmp>

#include "runtime/address.h"
#include "unwind/rule.h"

// A hook runs where the compiler expects no call, so it keeps every register.
#define STINT_HOOK __attribute__((no_caller_saved_registers))
// What a hook seldom calls. Keeping the registers here spares the hook from saving them.
#define STINT_SLOW_PATH \
  __attribute__((no_caller_saved_registers, force_align_arg_pointer, noinline))
// The rest of the runtime is compiled without floating point.
#define STINT_USES_FLOATING_POINT __attribute__((target("sse2")))

namespace stint::runtime {

inline constexpr std::uint32_t kAuditArchitecture = AUDIT_ARCH_X86_64;
// The current one of posix_spawn's two versions.
inline constexpr const char* kSpawnVersion = "GLIBC_2.15";

// __builtin_prefetch would only ask for a shared copy of the line, unless built for newer
// processors.
[[gnu::always_inline]] inline void prefetch_for_writing(Address address) {
  asm("prefetchw (%0)" : : "r"(address));
}

// Unlike libc's, this leaves errno alone, is no cancellation point and cannot be interposed.
// It returns -errno on failure.
template <typename... Args>
[[gnu::always_inline]] inline long system_call(long number, Args... args) {
  const long values[6] = {(long)args...};
  register long r10 asm("r10") = values[3];
  register long r8 asm("r8") = values[4];
  register long r9 asm("r9") = values[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(values[0]), "S"(values[1]), "d"(values[2]), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

// Points patched code at this thread's hooks and counters.
inline void set_thread_block(void* block) {
  constexpr int kArchSetGs = 0x1001;
  system_call(SYS_arch_prctl, kArchSetGs, block);
}

// The registers of the function that called the one this is inlined into.
[[gnu::always_inline]] inline unwind::Registers caller_registers() {
  const auto* frame = static_cast<const Address*>(__builtin_frame_address(0));
  return {.pc = frame[1], .sp = address_of(frame + 2), .fp = frame[0]};
}

// clang lets a hook change the register of its argument. This puts the value back as the hook ends.
struct KeptFirstArgument {
  Address value;

  [[gnu::always_inline]] ~KeptFirstArgument() { asm volatile("" : : "D"(value) : "memory"); }
};

inline unwind::Registers interrupted_registers(const ucontext_t& context) {
  const auto& saved = context.uc_mcontext.gregs;
  return {.pc = static_cast<Address>(saved[REG_RIP]),
          .sp = static_cast<Address>(saved[REG_RSP]),
          .fp = static_cast<Address>(saved[REG_RBP])};
}

// glibc stores it XORed with the thread's pointer guard, then rotated.
inline Address stack_pointer_in(const __jmp_buf_tag* target) {
  const auto mangled = static_cast<Address>(target->__jmpbuf[6]);
  return (mangled >> 17 | mangled << 47) ^ word_at(thread_pointer() + 0x30);
}

// The rule for code that no unwind table covers, if its instructions tell. It may be unmapped.
unwind::Rule rule_without_table(Address pc, bool is_in_module);

// While it lives, floating-point exceptions neither trap nor leave flags for the program to see.
class QuietFloatingPoint {
 public:
  [[gnu::always_inline]] QuietFloatingPoint() {
    static constexpr unsigned kAllMasked = 0x1f80;
    asm volatile("stmxcsr %0; ldmxcsr %1" : "=m"(programs_) : "m"(kAllMasked) : "memory");
  }
  QuietFloatingPoint(const QuietFloatingPoint&) = delete;
  QuietFloatingPoint& operator=(const QuietFloatingPoint&) = delete;
  [[gnu::always_inline]] ~QuietFloatingPoint() {
    asm volatile("ldmxcsr %0" : : "m"(programs_) : "memory");
  }

 private:
  unsigned programs_ = 0;
};

// Keeps the x87, SSE, AVX and AVX-512 registers across a call into libc.
class VectorRegisters {
 public:
  static void detect();
  void save();
  void restore();

 private:
  alignas(64) std::byte area_[4096];
};

}  // namespace stint::runtime
