#include "runtime/stack_walk.h"

#include <algorithm>

#include "runtime/linking.h"
#include "runtime/lock.h"

namespace stint::runtime {
namespace {

// Stands for all code outside any module, such as a JIT's, whose addresses mean nothing later.
Code foreign_code;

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

}  // namespace

Table<Code> known_code;

const Code& learn_code(Address pc) {
  const Lock lock;
  Module& module = module_at(pc);
  auto* code = module.contains(pc) ? allocate<Code>() : nullptr;
  if (code == nullptr) {
    foreign_code.module = &module_at(0);
    return foreign_code;
  }

  unwind::Frame frame = unwind::find_frame(module.tables, pc);
  if (frame.function_size == 0 && is_readable(pc) && is_plt_jump(pc))
    frame.rule = unwind::kRuleAtEntry;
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
