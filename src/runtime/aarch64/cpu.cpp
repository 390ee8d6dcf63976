#include "runtime/cpu.h"

#include "runtime/memory.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kInstructionBytes = 4;

// 0, which is no instruction, where it cannot be read.
std::uint32_t instruction_at(Address address) {
  return is_readable(address) ? *reinterpret_cast<const std::uint32_t*>(address) : 0;
}

// The kernel's trampoline: mov x8, #__NR_rt_sigreturn; svc #0.
bool is_signal_return(Address pc) {
  return instruction_at(pc) == 0xd2801168 && instruction_at(pc + kInstructionBytes) == 0xd4000001;
}

// A PLT entry ends in `br x17` within five instructions, and touches neither sp nor the link
// register.
bool is_in_plt_entry(Address pc) {
  for (std::size_t ahead = 0; ahead <= 5; ++ahead) {
    if (instruction_at(pc + ahead * kInstructionBytes) == 0xd61f0220) return true;
  }
  return false;
}

}  // namespace

// glibc stores it XORed with a guard that it keeps to itself. A jump buffer of our own gives it
// away.
Address stack_pointer_in(const __jmp_buf_tag* target) {
  constexpr std::size_t kSpSlot = 13;
  jmp_buf own;
  _setjmp(own);
  Address sp = 0;
  asm volatile("mov %0, sp" : "=r"(sp));
  return target->__jmpbuf[kSpSlot] ^ own->__jmpbuf[kSpSlot] ^ sp;
}

unwind::Rule rule_without_table(Address pc, bool is_in_module) {
  // A return address is looked up by the byte before it.
  const Address instruction = round_up(pc, kInstructionBytes);
  if (is_signal_return(instruction)) return {.kind = unwind::Rule::Kind::signal};
  return is_in_module && instruction == pc && is_in_plt_entry(pc) ? unwind::kRuleAtEntry
                                                                  : unwind::Rule{};
}

}  // namespace stint::runtime
