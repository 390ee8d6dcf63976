// How to get from a frame to its caller. The CFA (canonical frame address) is the value that the
// stack pointer had just before the call.
#pragma once

#include <cstdint>

#include "unwind/x86_64.h"

namespace stint::unwind {

// Holds for one exact pc, so cache it by pc: within a PLT entry it varies with the address.
struct alignas(8) Rule {
  enum class Kind : std::uint8_t {
    unknown,    // No table entry, or one that needs a register other than sp and fp.
    from_sp,    // CFA = sp + cfa_offset
    from_fp,    // CFA = fp + cfa_offset
    stored_sp,  // CFA = *(sp + cfa_offset) + cfa_addend, in assembly that realigns its stack
    stored_fp,  // CFA = *(fp + cfa_offset) + cfa_addend, in gcc's realigned frames
    signal,     // The trampoline that a signal handler returns to.
    outermost,
  };
  // The values of fp_offset that are no offset. Real ones are negative.
  static constexpr std::int16_t kFpUnchanged = 0;
  static constexpr std::int16_t kFpAtFp = 1;
  static constexpr std::int16_t kFpLost = 2;

  std::int32_t cfa_offset = 0;
  std::int16_t fp_offset = kFpUnchanged;  // Where the caller's fp is saved, from the CFA.
  std::uint8_t cfa_addend = 0;
  Kind kind = Kind::unknown;

  bool needs_fp() const { return kind == Kind::from_fp || kind == Kind::stored_fp; }
  bool operator==(const Rule&) const = default;
};
static_assert(sizeof(Rule) == 8);

// The rule at any function's first instruction, and in the PLTs that lld and mold do not describe.
inline constexpr Rule kRuleAtEntry{.cfa_offset = -cpu::kReturnAddressOffset,
                                   .kind = Rule::Kind::from_sp};

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;  // 0 if unknown.
};

enum class Step : std::uint8_t {
  caller,       // pc is a return address, read just below the new sp.
  interrupted,  // Passed a signal frame: pc is exact, and sp may lie on another stack.
  outermost,
  lost,
};

namespace detail {

template <typename Memory>
Step leave_signal_frame(Registers& registers, Memory& memory) {
  Registers saved;
  if (!memory.read(registers.sp + cpu::kSignalPcOffset, saved.pc) ||
      !memory.read(registers.sp + cpu::kSignalSpOffset, saved.sp) ||
      !memory.read(registers.sp + cpu::kSignalFpOffset, saved.fp)) {
    return Step::lost;
  }
  registers = saved;
  return Step::interrupted;
}

}  // namespace detail

// Moves `registers` to the caller, or leaves them alone if there is none to be found.
// Memory has `bool read(std::uintptr_t address, std::uintptr_t& word)`, and must refuse what it
// cannot safely read: a damaged stack leads anywhere. Hand-written code may save fp in the red
// zone.
template <typename Memory>
[[gnu::always_inline]] inline Step step(Rule rule, Registers& registers, Memory& memory) {
  using Kind = Rule::Kind;
  std::uintptr_t cfa = (rule.needs_fp() ? registers.fp : registers.sp) + rule.cfa_offset;
  if (rule.kind != Kind::from_sp && rule.kind != Kind::from_fp) [[unlikely]] {
    if (rule.kind == Kind::outermost) return Step::outermost;
    if (rule.kind == Kind::signal) return detail::leave_signal_frame(registers, memory);
    if (rule.kind == Kind::unknown || !memory.read(cfa, cfa)) return Step::lost;
    cfa += rule.cfa_addend;
  }

  std::uintptr_t pc = 0;
  if (cfa <= registers.sp || !memory.read(cfa + cpu::kReturnAddressOffset, pc)) [[unlikely]] {
    return Step::lost;
  }
  if (pc == 0) [[unlikely]] {
    return Step::outermost;
  }

  std::uintptr_t fp = registers.fp;
  if (rule.fp_offset < 0) {
    if (!memory.read(cfa + rule.fp_offset, fp)) return Step::lost;
  } else if (rule.fp_offset != Rule::kFpUnchanged) [[unlikely]] {
    if (rule.fp_offset == Rule::kFpLost || !memory.read(registers.fp, fp)) fp = 0;
  }
  registers = {pc, cfa, fp};
  return Step::caller;
}

}  // namespace stint::unwind
