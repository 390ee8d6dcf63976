// What unwinding needs to know of the processor and its ABI.
#pragma once

#include <cstdint>

namespace stint::unwind::cpu {

#if defined(__x86_64__)

// DWARF register numbers.
inline constexpr std::uint8_t kFp = 6;
inline constexpr std::uint8_t kSp = 7;
inline constexpr std::uint8_t kReturnAddress = 16;

// A call pushes its return address, which therefore lies just below the CFA.
inline constexpr int kPushedByCall = 8;

// When a handler returns, sp points at the kernel's ucontext_t. These are offsets from there.
inline constexpr int kSignalFpOffset = 120;
inline constexpr int kSignalSpOffset = 160;
inline constexpr int kSignalPcOffset = 168;
inline constexpr int kSignalLinkOffset = 0;

constexpr std::uintptr_t without_signature(std::uintptr_t return_address) { return return_address; }

#elif defined(__aarch64__)

inline constexpr std::uint8_t kFp = 29;
inline constexpr std::uint8_t kSp = 31;
inline constexpr std::uint8_t kReturnAddress = 30;

// A call leaves its return address in the link register.
inline constexpr int kPushedByCall = 0;

// Here a siginfo_t comes before the ucontext_t.
inline constexpr int kSignalFpOffset = 128 + 416;
inline constexpr int kSignalLinkOffset = 128 + 424;
inline constexpr int kSignalSpOffset = 128 + 432;
inline constexpr int kSignalPcOffset = 128 + 440;

// XPACLRI, which does nothing on a processor without pointer authentication.
inline std::uintptr_t without_signature(std::uintptr_t return_address) {
  register std::uintptr_t link asm("x30") = return_address;
  asm("hint #7" : "+r"(link));
  return link;
}

#else
#error "stint runs on x86-64 and aarch64"
#endif

inline constexpr bool kHasLinkRegister = kPushedByCall == 0;

}  // namespace stint::unwind::cpu
