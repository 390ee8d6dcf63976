// The timer sends a signal that glibc keeps for itself, and that programs therefore cannot block,
// wait for or reset. The kernel raises CPU timers only on the way back to user code, so no system
// call is ever interrupted.
#include "runtime/sampler.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "runtime/control.h"
#include "runtime/fibers.h"
#include "runtime/frames.h"
#include "runtime/lock.h"
#include "runtime/patching.h"

namespace stint::runtime {
namespace {

// Shorter than any kernel's tick, so that each gives a sample.
constexpr long kIntervalNs = 900'000;
// The program's SA_ONSTACK handlers run here too, if it has no alternate stack of its own.
constexpr std::size_t kSignalStackBytes = std::size_t{1} << 20;

using Handler = void (*)(int, siginfo_t*, void*);

// The kernel's own layout: libc's sigaction refuses this signal.
struct KernelSignalAction {
  Handler handler;
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};
constexpr unsigned long kHasRestorer = 0x04000000;

std::atomic<Handler> glibc_handler;
thread_local void* installed_signal_stack;  // A forked child keeps it.

bool may_sample() {
  return session.sampling == raw::Sampling::on ||
         (session.sampling == raw::Sampling::automatic && !session.time_all);
}

// When two signals come together, the sample lands on a handler that has not yet run at all.
bool leave_unstarted_handler(const Thread& thread, const Code& code, unwind::Registers& registers) {
  if (code.function_start != registers.pc) return false;
  unwind::Registers outer = registers;
  StackReader stack(thread.stack, outer.sp);
  if (unwind::step(unwind::kRuleAtEntry, outer, stack) != unwind::Step::caller ||
      unwind::step(code_at(outer.pc - 1).rule, outer, stack) != unwind::Step::interrupted) {
    return false;
  }
  registers = outer;
  return true;
}

// Moves `registers` to the code that a sample counts for.
const Code& sampled_code(const Thread& thread, unwind::Registers& registers) {
  const Code* code = &code_at(registers.pc);
  while (leave_unstarted_handler(thread, *code, registers)) code = &code_at(registers.pc);
  // Nothing names the entries of an aarch64 PLT, so they count as the call that led there.
  if (unwind::cpu::kHasLinkRegister && code->function_size == 0 &&
      code->rule == unwind::kRuleAtEntry) {
    registers.pc = std::exchange(registers.link, 0) - 1;
    return code_at(registers.pc);
  }
  return *code;
}

// The ticks since the last sample, of which a long system call can span several. By the exact
// clock, what a short thread does last would outweigh what it does first.
raw::Ticks take_weight(Thread& thread) {
  const std::uint64_t cpu_ns = read_cpu_clock(cpu_clock_of(thread, CpuClock::ticks));
  return ticks_from_ns(cpu_ns - std::min(cpu_ns, std::exchange(thread.sampling.cpu_ns, cpu_ns)));
}

void take_sample(Thread& thread, unwind::Registers registers) {
  advance_and_read_cpu_clock(thread, now());
  const raw::Ticks weight = take_weight(thread);
  if (is_paused()) return;

  const Code& leaf = sampled_code(thread, registers);
  // Time in hooks is taken off by calibration, so it must not be divided as well.
  if (leaf.is_stint || (leaf.function != nullptr && is_hook_instruction(registers.pc))) return;

  if (may_have_switched(thread, registers.sp)) follow_stack(thread, registers, true);
  if (thread.stack.contains(registers.sp)) end_overwritten_frames(thread);
  std::size_t unwound_frames = 0;
  Node* node = node_for_stack(thread, registers, true, 0, unwound_frames);
  if (Sample* sample = thread.tree.sample(node, leaf)) {
    ++sample->count;
    sample->weight += weight;
    if (has_timeline(thread)) log_sample(thread, *node, weight);
  }
  watch_demoted_functions(thread, {thread.unwound, unwound_frames}, weight);
  finish_demotions();
}

void on_sampling_signal(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) {
    if (const Handler handler = glibc_handler) handler(signal, info, context);
    return;
  }
  Thread* thread = this_thread;
  if (thread == nullptr || thread == &unrecorded_thread) return;
  if (thread->busy != 0) {
    take_weight(*thread);
    return;
  }
  const Busy busy(*thread, address_of(&thread));
  take_sample(*thread, interrupted_registers(*static_cast<ucontext_t*>(context)));
  skip_overhead(*thread);
}

void create_timer(Thread& thread) {
  if (thread.sampling.has_timer) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSamplingSignal;
  event._sigev_un._tid = thread.id;
  // Expiring at once gives even the shortest thread its fair chance of meeting a tick.
  const itimerspec schedule{.it_interval = {0, kIntervalNs}, .it_value = {0, 1'000}};
  take_weight(thread);
  thread.sampling.has_timer =
      system_call(SYS_timer_create, cpu_clock_of(thread, CpuClock::ticks), &event,
                  &thread.sampling.timer) == 0 &&
      system_call(SYS_timer_settime, thread.sampling.timer, 0, &schedule, nullptr) == 0;
  if (!thread.sampling.has_timer) note_problem(raw::Problem::no_sampling_timer);
}

}  // namespace

void set_sampling(bool on) {
  on = on && may_sample();
  const Lock lock;
  if (image->sampled == on) return;
  image->sampled = on;
  reclaim_sampling_signal();
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (!on) {
      stop_sampling_thread(*thread);
    } else if (thread->end == 0) {
      create_timer(*thread);
    }
  }
}

void start_sampling_thread(Thread& thread) {
  if (!may_sample()) return;
  // With a stack of its own, a sample cannot overflow a thread's or a fiber's.
  void*& stack = thread.sampling.signal_stack;
  if (stack == nullptr) stack = installed_signal_stack;
  if (stack == nullptr) stack = map_pages(kSignalStackBytes);
  installed_signal_stack = stack;
  stack_t present{};
  system_call(SYS_sigaltstack, nullptr, &present);
  if ((present.ss_flags & SS_DISABLE) != 0 && stack != nullptr) {
    const stack_t own = sampler_signal_stack(thread);
    system_call(SYS_sigaltstack, &own, nullptr);
  }
  reclaim_sampling_signal();
  if (image->sampled) create_timer(thread);
}

void stop_sampling_thread(Thread& thread) {
  if (std::exchange(thread.sampling.has_timer, false)) {
    system_call(SYS_timer_delete, thread.sampling.timer);
  }
}

void reclaim_sampling_signal() {
  if (!may_sample()) return;
  KernelSignalAction action{};
  system_call(SYS_rt_sigaction, kSamplingSignal, nullptr, &action, sizeof(action.mask));
  if (action.handler == on_sampling_signal) return;
  if ((action.flags & SA_SIGINFO) != 0) glibc_handler = action.handler;
  action = {on_sampling_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | kHasRestorer,
            stint_signal_return, SignalsBlocked::kMask};
  system_call(SYS_rt_sigaction, kSamplingSignal, &action, nullptr, sizeof(action.mask));
}

stack_t sampler_signal_stack(const Thread& thread) {
  if (thread.sampling.signal_stack == nullptr) return {nullptr, SS_DISABLE, 0};
  return {thread.sampling.signal_stack, 0, kSignalStackBytes};
}

}  // namespace stint::runtime
