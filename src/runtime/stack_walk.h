// Walks the running thread's stack with the unwinder, caching what it learns about each address.
#pragma once

#include "runtime/modules.h"
#include "runtime/table.h"
#include "unwind/eh_frame.h"

namespace stint::runtime {

// What is known about one instruction.
struct Code {
  Address pc;
  unwind::Rule rule;
  Module* module;
  Address function_start;  // `pc` itself if no unwind table covers it.
  Function* function;      // Null unless it has sleds.
  // If a direct call ends here, of a function that has sleds and makes tail calls: its start.
  const Code* jumper;
  std::uint32_t function_size;
  bool is_stint;  // The runtime's code, or a stub's trampoline.

  std::uint64_t hash() const { return mix(pc); }
  // A function that has jumped to another has no frame, but the call that entered it names it.
  const Code* jumper_above(Address callee_start) const {
    return jumper != nullptr && callee_start != 0 && jumper->function_start != callee_start
               ? jumper
               : nullptr;
  }
};

extern Table<Code> known_code;
const Code& learn_code(Address pc);

// For a return address, pass the address before it.
[[gnu::always_inline]] inline const Code& code_at(Address pc) {
  const Code* known = known_code.find(
      mix(pc), [pc](const Code& code) { return code.pc == pc && code.module->gate == 0; });
  return known != nullptr ? *known : learn_code(pc);
}

struct StackRange {
  Address low;
  Address high;

  bool contains(Address address) const { return address - low < high - low; }
};

// Reads stack words without ever faulting. The thread's own stack is known to be there; on any
// other (a fiber's, a signal handler's) the kernel is asked about each page.
class StackReader {
 public:
  StackReader(StackRange own, Address sp)
      : safe_(own.contains(sp) ? StackRange{sp - kRedZoneBytes, own.high} : StackRange{}) {}

  bool read(Address address, Address& word) {
    if (address % kWordBytes != 0 || (!safe_.contains(address) && !probe(address))) [[unlikely]] {
      return false;
    }
    word = word_at(address);
    return true;
  }

 private:
  static constexpr std::size_t kRedZoneBytes = 128;

  bool probe(Address address) {
    const Address page = address / kPageBytes * kPageBytes;
    if (page != probed_page_ && !is_readable(page)) return false;
    probed_page_ = page;
    return true;
  }

  StackRange safe_;
  Address probed_page_ = ~Address{0};
};

// Calls `bool visit(const Code&)` for each frame, innermost first, whose CFA is not above `fence`.
// `callee_start` is the function that the first frame has entered, or 0.
// Returns false if the walk was cut short, by the visitor or by code that cannot be unwound.
template <typename Visit>
bool walk_stack(unwind::Registers registers, bool pc_is_exact, Address callee_start, StackRange own,
                Address fence, Visit visit) {
  StackReader stack(own, registers.sp);
  const bool fence_is_own = own.contains(fence);
  for (;;) {
    const Code& code = code_at(registers.pc - (pc_is_exact ? 0 : 1));
    const Code* jumper = pc_is_exact ? nullptr : code.jumper_above(callee_start);
    if (jumper != nullptr && !visit(*jumper)) return false;
    callee_start = code.function_start;
    const unwind::Step step = unwind::step(code.rule, registers, stack);
    if (step == unwind::Step::caller && registers.sp > fence &&
        own.contains(registers.sp) == fence_is_own) {
      return true;
    }
    if (step == unwind::Step::outermost && code.function == nullptr)
      return true;  // _start or clone, which says nothing.
    if (!visit(code) || step == unwind::Step::lost) return false;
    if (step == unwind::Step::outermost) return true;
    pc_is_exact = step == unwind::Step::interrupted;
  }
}

}  // namespace stint::runtime
