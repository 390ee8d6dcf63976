#include "record/waiting/remote_unwinder.h"

#include <algorithm>
#include <utility>

#include "symbols/x86_64_code.h"

namespace stint {
namespace {

using unwind::Step;

constexpr std::uintptr_t kWordBytes = sizeof(std::uintptr_t);
constexpr std::uintptr_t kMaxScanBytes = 256 << 10;
constexpr std::uint32_t kMaxJumperBytes = 16 << 10;
constexpr int kConvincingFrames = 8;

}  // namespace

RemoteStack RemoteUnwinder::walk(pid_t thread, std::uintptr_t pc, std::uintptr_t sp,
                                 std::uintptr_t fence) {
  memory_.attach(thread);
  if (std::exchange(modules_are_stale_, false)) {
    modules_.refresh();
    hooked_callees_.clear();
  }
  RemoteStack stack = walk_from({pc, sp}, fence);
  // The code may be newly loaded. Reading the maps is too dear to repeat for the same address.
  if (!stack.complete && dead_ends_.insert(stack.frames.back()).second && modules_.refresh()) {
    dead_ends_.clear();
    stack = walk_from({pc, sp}, fence);
  }
  return stack;
}

RemoteStack RemoteUnwinder::walk_from(unwind::Registers registers, std::uintptr_t fence) {
  RemoteStack stack;
  bool was_below_fence = false;
  for (Step last = Step::interrupted; stack.frames.size() < kMaxFrames;) {
    const std::uintptr_t pc = registers.pc - (last == Step::caller ? 1 : 0);
    const unwind::Frame frame = modules_.frame_at(pc);
    if (frame.rule.needs_fp() && registers.fp == 0) registers.fp = find_fp(frame, registers);
    // A signal handler's stack may lie on either side of the fence, so only crossing it counts.
    const bool is_below_fence = registers.sp <= fence;
    was_below_fence |= is_below_fence;
    last = unwind::step(frame.rule, registers, memory_);
    stack.complete =
        last == Step::outermost || (last == Step::caller && is_below_fence && registers.sp > fence);
    if (stack.complete) break;
    stack.frames.push_back(frame.function_size != 0 ? frame.function_start : pc);
    if (last == Step::lost) break;
    const std::uintptr_t called =
        last == Step::caller ? hooked_function_called_before(registers.pc) : 0;
    if (called != 0 && called != frame.function_start) stack.frames.push_back(called);
  }
  // A scope can outlive the function that began it.
  if (!was_below_fence) return {.frames = {}, .complete = true};
  return stack;
}

// A function that has jumped to another has no frame, but the call that entered it names it.
std::uintptr_t RemoteUnwinder::hooked_function_called_before(std::uintptr_t return_address) {
  const auto [known, is_new] = hooked_callees_.try_emplace(return_address, 0);
  if (!is_new) return known->second;
  const auto distance = x86_64::direct_call_at_end(
      memory_.copy(return_address - x86_64::kLongestCall, x86_64::kLongestCall));
  const std::uintptr_t target = return_address + distance.value_or(0);
  if (distance && x86_64::starts_with_patched_sled(memory_.copy(target, x86_64::kPltEntryBytes))) {
    known->second = target;
  }
  return known->second;
}

// The kernel does not tell fp, but it points just below the frame's return address. Locals may hold
// return addresses left by earlier calls, so the search starts above them and checks what it finds.
std::uintptr_t RemoteUnwinder::find_fp(const unwind::Frame& frame, unwind::Registers registers) {
  const auto prologue = memory_.copy(
      frame.function_start, std::min<std::size_t>(frame.function_size, x86_64::kPrologueBytes));
  registers.fp = registers.sp + x86_64::local_bytes(prologue) / kWordBytes * kWordBytes;
  const std::uintptr_t limit = registers.fp + kMaxScanBytes;

  std::uintptr_t doubtful = 0;
  for (std::uintptr_t word = 0;
       registers.fp < limit && memory_.read(registers.fp + kWordBytes, word);
       registers.fp += kWordBytes) {
    const Link found = link(word, frame);
    if (found == Link::none || !chain_holds(frame.rule, registers)) continue;
    if (found == Link::likely) return registers.fp;
    if (doubtful == 0) doubtful = registers.fp;
  }
  return doubtful;
}

// Whether the instruction before `return_address` is a call that leads to `callee`. A call of
// another function is only doubtful, since tail calls can lead anywhere.
RemoteUnwinder::Link RemoteUnwinder::link(std::uintptr_t return_address,
                                          const unwind::Frame& callee) {
  const unwind::Frame caller = modules_.frame_at(return_address - 1);
  if (caller.function_size == 0) return Link::none;
  if (caller.rule.kind == unwind::Rule::Kind::signal) return Link::likely;

  const auto call = memory_.copy(return_address - x86_64::kLongestCall, x86_64::kLongestCall);
  const auto distance = x86_64::direct_call_at_end(call);
  if (!distance) return x86_64::ends_in_indirect_call(call) ? Link::likely : Link::none;
  const std::uintptr_t target = return_address + *distance;
  if (target == callee.function_start) return Link::likely;

  const auto code =
      memory_.copy(target, std::clamp<std::uint32_t>(modules_.frame_at(target).function_size,
                                                     x86_64::kPltEntryBytes, kMaxJumperBytes));
  const auto to_callee = static_cast<std::int64_t>(callee.function_start - target);
  return x86_64::plt_slot(code) || x86_64::jumps_into(code, to_callee, callee.function_size)
             ? Link::likely
             : Link::doubtful;
}

bool RemoteUnwinder::chain_holds(unwind::Rule rule, unwind::Registers registers) {
  for (int depth = 0; depth < kConvincingFrames; ++depth) {
    const Step last = unwind::step(rule, registers, memory_);
    if (last == Step::lost) return false;
    if (last == Step::outermost) return rule.kind == unwind::Rule::Kind::outermost;
    if (last == Step::interrupted) break;
    rule = modules_.frame_at(registers.pc - 1).rule;
  }
  return true;
}

}  // namespace stint
