// What unwinding needs to know of the processor and its ABI.
#pragma once

#include <cstdint>

namespace stint::unwind::cpu {

// DWARF register numbers.
inline constexpr std::uint8_t kFp = 6;
inline constexpr std::uint8_t kSp = 7;
inline constexpr std::uint8_t kPc = 16;

// A call pushes its return address, which therefore lies just below the CFA.
inline constexpr int kReturnAddressOffset = -8;

// When a handler returns, sp points at the kernel's ucontext_t. These are offsets into it.
inline constexpr int kSignalFpOffset = 120;
inline constexpr int kSignalSpOffset = 160;
inline constexpr int kSignalPcOffset = 168;

}  // namespace stint::unwind::cpu
