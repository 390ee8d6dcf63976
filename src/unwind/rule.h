// How to get from a frame to its caller. The CFA (canonical frame address) is the value that the
// stack pointer had just before the call.
#pragma once

#include <cstdint>

#include "unwind/cpu.h"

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
  static constexpr std::int32_t kFpUnchanged = 0;
  static constexpr std::int32_t kFpAtFp = 1;
  static constexpr std::int32_t kFpLost = 2;
  // Likewise for return_offset.
  static constexpr std::int32_t kInLinkRegister = 0;

  std::int32_t cfa_offset = 0;
  // Where the caller's fp and the return address are saved, from the CFA.
  std::int32_t fp_offset = kFpUnchanged;
  std::int32_t return_offset = -cpu::kPushedByCall;
  std::uint8_t cfa_addend = 0;
  Kind kind = Kind::unknown;

  bool needs_fp() const { return kind == Kind::from_fp || kind == Kind::stored_fp; }
  bool operator==(const Rule&) const = default;
};
static_assert(sizeof(Rule) == 16);

// The rule at any function's first instruction, and in the PLTs that some linkers do not describe.
inline constexpr Rule kRuleAtEntry{.cfa_offset = cpu::kPushedByCall, .kind = Rule::Kind::from_sp};

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  // These are 0 if unknown, as the link register is in every frame that has made a call.
  std::uintptr_t fp = 0;
  std::uintptr_t link = 0;
};

enum class Step : std::uint8_t {
  caller,       // pc is a return address.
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
      !memory.read(registers.sp + cpu::kSignalFpOffset, saved.fp) ||
      (cpu::kHasLinkRegister && !memory.read(registers.sp + cpu::kSignalLinkOffset, saved.link))) {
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

  std::uintptr_t pc = registers.link;
  if (cpu::kHasLinkRegister && rule.return_offset == Rule::kInLinkRegister) {
    if (cfa < registers.sp || pc == 0) return Step::lost;
  } else if (cfa <= registers.sp || !memory.read(cfa + rule.return_offset, pc)) [[unlikely]] {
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
  registers = {cpu::without_signature(pc), cfa, fp};
  return Step::caller;
}

}  // namespace stint::unwind
