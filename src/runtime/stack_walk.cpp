#include "runtime/stack_walk.h"

#include <sys/auxv.h>

#include <algorithm>

#include "runtime/linking.h"
#include "runtime/lock.h"

namespace stint::runtime {
namespace {

// Stands for all code outside any module, such as a JIT's, whose addresses mean nothing later.
Code foreign_code;
// An emulator's trampoline for signal handlers lies outside any module too.
Code foreign_signal_return;

const Code* find_jumper(Module& module, Address pc, Address function_start) {
  constexpr std::size_t kCallBytes = 5;
  const Address target = pc + 1 - function_start >= kCallBytes ? direct_call_target(pc + 1) : 0;
  if (!module.contains(target) ||
      unwind::find_frame(module.tables, target).function_start != target) {
    return nullptr;
  }
  const Code& callee = code_at(target);
  const auto is_tail_call = [](const Sled& exit) { return exit.kind == abi::SledKind::tail_call; };
  return callee.function != nullptr && std::ranges::any_of(callee.function->exits(), is_tail_call)
             ? &callee
             : nullptr;
}

// The loader's entry point, which runs every library's constructors, has no unwind table.
unwind::Rule guess_rule(const Module& module, Address pc) {
  const unwind::Rule rule = rule_without_table(pc, true);
  const bool is_loader = module.bias != 0 && module.bias == getauxval(AT_BASE);
  return is_loader && rule == unwind::Rule{} ? unwind::Rule{.kind = unwind::Rule::Kind::outermost}
                                             : rule;
}

}  // namespace

Table<Code> known_code;

const Code& learn_code(Address pc) {
  const Lock lock;
  Module& module = module_at(pc);
  auto* code = module.contains(pc) ? allocate<Code>() : nullptr;
  if (code == nullptr) {
    const unwind::Rule rule = rule_without_table(pc, false);
    Code& foreign = rule.kind == unwind::Rule::Kind::signal ? foreign_signal_return : foreign_code;
    foreign.rule = rule;
    foreign.module = &module_at(0);
    return foreign;
  }

  unwind::Frame frame = unwind::find_frame(module.tables, pc);
  if (frame.function_size == 0) frame.rule = guess_rule(module, pc);
  const Address start = frame.function_size != 0 ? frame.function_start : pc;
  *code = {.pc = pc,
           .rule = frame.rule,
           .module = &module,
           .function_start = start,
           .function = module.function_within(start, start + frame.function_size),
           .jumper = module.functions.empty() ? nullptr : find_jumper(module, pc, start),
           .function_size = frame.function_size,
           .is_stint = is_runtime_code(pc) || start == address_of(module.tail_call_trampoline)};
  known_code.insert(code);
  return *code;
}

}  // namespace stint::runtime
