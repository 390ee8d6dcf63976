// The runtime's few direct dealings with the processor and the system-call ABI.
#pragma once

#include <sys/syscall.h>
#include <ucontext.h>

#include <cerrno>
#include <csetjmp>
#include <cstddef>
#include <cstdint>

#include "unwind/rule.h"

// A hook runs where the compiler expects no call, so it keeps every register.
#define STINT_HOOK __attribute__((no_caller_saved_registers))
// What a hook seldom calls. Keeping the registers here spares the hook from saving them.
#define STINT_SLOW_PATH \
  __attribute__((no_caller_saved_registers, force_align_arg_pointer, noinline))
#define STINT_EXPORT extern "C" __attribute__((visibility("default")))

namespace stint::runtime {

using Address = std::uintptr_t;

inline constexpr std::size_t kPageBytes = 4096;
inline constexpr std::size_t kWordBytes = sizeof(Address);

template <typename T>
Address address_of(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

inline Address word_at(Address address) { return *reinterpret_cast<const Address*>(address); }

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

// A system call's result as libc's wrappers give it.
inline int with_errno(long result) {
  if (result >= 0) return static_cast<int>(result);
  errno = static_cast<int>(-result);
  return -1;
}

// Points patched code at this thread's hooks and counters.
inline void set_thread_block(void* block) {
  constexpr int kArchSetGs = 0x1001;
  system_call(SYS_arch_prctl, kArchSetGs, block);
}

// The address of the thread's control block, which glibc puts at the top of its stack.
inline Address thread_pointer() { return address_of(__builtin_thread_pointer()); }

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

// What a signal handler returns to.
extern "C" [[gnu::visibility("hidden")]] void stint_signal_return();
