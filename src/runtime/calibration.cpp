#include "runtime/calibration.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/hooks.h"
#include "runtime/lock.h"
#include "runtime/scopes.h"

extern "C" void __cyg_profile_func_enter(void*, void*);
extern "C" void __cyg_profile_func_exit(void*, void*);

namespace stint::runtime {
namespace {

constexpr unsigned kCallsPerBatch = 48;
constexpr std::size_t kBatches = 5;  // The median ignores the one that warms up, and interrupts.
constexpr std::size_t kCalibrationFrames = 2;

[[gnu::noinline]] void empty_function_with_compiler_hooks() {
  void* const self = reinterpret_cast<void*>(&empty_function_with_compiler_hooks);
  __cyg_profile_func_enter(self, __builtin_return_address(0));
  __cyg_profile_func_exit(self, __builtin_return_address(0));
  asm volatile("");
}

[[gnu::noinline]] void make_empty_calls(raw::HookKind hook) {
  const stint_calls_* volatile calls = &scope_calls();  // Programs call through a pointer too.
  for (unsigned call = 0; call < kCallsPerBatch; ++call) {
    if (hook == raw::HookKind::sled) {
      if constexpr (abi::kHasSleds) stint_empty_function();
    } else if (hook == raw::HookKind::compiler_call) {
      empty_function_with_compiler_hooks();
    } else {
      calls->begin("calibration", 1, nullptr);
      calls->end(nullptr);
    }
  }
}

raw::HookCost measure_batch(Thread& thread, raw::HookKind hook) {
  Node& root = *thread.tree.calibration_root();
  root.self = 0;
  if (root.last_child->site != 0) root.last_child->self = 0;
  thread.last = now();
  const Address busy = std::exchange(thread.busy, 0);
  make_empty_calls(hook);
  thread.busy = busy;
  advance(thread, now());
  return {kCallsPerBatch, root.last_child->self, root.self};
}

}  // namespace

std::array<CallCost, raw::kHookKinds> call_costs;

bool is_calibrated(raw::HookKind hook) {
  return image->hook_costs[static_cast<std::size_t>(hook)].calls != 0;
}

void calibrate(Thread& thread, raw::HookKind hook) {
  Node* root = thread.tree.calibration_root();
  if (root->site_state().open > 0) return;
  const unwind::Frame loop = unwind::find_frame(module_at(address_of(&make_empty_calls)).tables,
                                                address_of(&make_empty_calls));
  root->site_state().code_begin = loop.function_start;
  root->site_state().code_size = loop.function_size;

  // The empty calls get frames of their own, so that the program's are not disturbed.
  std::array<Frame, kCalibrationFrames + 1> frames{};
  const Address sp = address_of(&frames);
  if (!thread.stack.contains(sp)) return;
  const SignalsBlocked no_handlers;
  std::optional<DiscardedEvents> discarded(thread);
  Frame* const program_top = thread.top;
  Frame* const program_frames = std::exchange(thread.frames, frames.data());
  Frame* const program_last_frame = std::exchange(thread.last_frame, &frames.back());
  const raw::Ticks last = thread.last;
  const raw::Ticks skew = thread.skew;
  frames[0] = {~Address{0}, sp, root, 0, 0, 0, 0, 0};
  thread.calibrating_in = program_top->node->number;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  set_top(thread, frames.data());
  ++root->site_state().open;

  std::array<raw::HookCost, kBatches> batches{};
  for (raw::HookCost& batch : batches) batch = measure_batch(thread, hook);

  --root->site_state().open;
  thread.frames = program_frames;
  thread.last_frame = program_last_frame;
  thread.last = last;
  thread.skew = skew;
  set_top(thread, program_top);
  discarded.reset();

  std::ranges::sort(batches, {}, [](const raw::HookCost& cost) { return cost.inner + cost.outer; });
  const raw::HookCost& median = batches[kBatches / 2];
  raw::HookCost& sum = image->hook_costs[static_cast<std::size_t>(hook)];
  const raw::Ticks inner = __atomic_add_fetch(&sum.inner, median.inner, __ATOMIC_RELAXED);
  const raw::Ticks outer = __atomic_add_fetch(&sum.outer, median.outer, __ATOMIC_RELAXED);
  const std::uint64_t calls = __atomic_add_fetch(&sum.calls, median.calls, __ATOMIC_RELAXED);
  call_costs[static_cast<std::size_t>(hook)] = {(inner + calls / 2) / calls,
                                                (inner + outer + calls / 2) / calls};
  skip_overhead(thread);
}

}  // namespace stint::runtime
