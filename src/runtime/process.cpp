#include "runtime/process.h"

#include <link.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

#include "format/rank.h"
#include "runtime/calibration.h"
#include "runtime/exec.h"
#include "runtime/fork.h"
#include "runtime/handover.h"
#include "runtime/jumps.h"
#include "runtime/linking.h"
#include "runtime/lock.h"
#include "runtime/patching.h"
#include "runtime/sampler.h"
#include "runtime/timeline/ring.h"
#include "runtime/waiting.h"
#include "runtime/wrappers.h"

namespace stint::runtime {
namespace {

std::uint32_t rank;  // As raw::Image has it.
constexpr std::size_t kLargestMainStack = std::size_t{4} << 30;

bool recording;
std::string_view command_line;

// Copied, because programs overwrite their arguments.
void keep_command_line(int argc, char** argv) {
  std::size_t bytes = 0;
  for (int index = 0; index < argc; ++index) bytes += std::string_view(argv[index]).size() + 1;
  char* const text = allocate<char>(bytes);
  if (text == nullptr || bytes == 0) return;
  char* end = text;
  for (int index = 0; index < argc; ++index) {
    end = std::ranges::copy(std::string_view(argv[index]), end).out;
    *end++ = raw::kWordSeparator;
  }
  command_line = {text, bytes - 1};
}

// The arguments lie just above the first frame.
StackRange main_stack(char** argv) {
  rlimit limit{};
  system_call(SYS_getrlimit, RLIMIT_STACK, &limit);
  const Address high = address_of(argv);
  return {high - std::min<std::size_t>(limit.rlim_cur, kLargestMainStack), high};
}

void calibrate_once(Thread& thread, raw::HookKind hook) {
  if (!is_calibrated(hook)) calibrate(thread, hook);
}

// This runs before libc's own constructor, so getenv does not work yet.
[[gnu::constructor(102)]] void start_recording(int argc, char** argv, char** environment) {
  find_exec_functions();
  find_fork_functions();
  find_jump_functions();
  find_thread_functions();
  if (!join_session(environment)) return;
  VectorRegisters::detect();
  keep_command_line(argc, argv);
  follow_forks();
  redirect_libc_symbols({"pthread_create", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
                         "__cyg_profile_func_enter", "__cyg_profile_func_exit"});
  if (const auto given = launcher_rank(environment)) rank = *given + 1;
  if (start_image(main_stack(argv), false)) set_sampling(true);
}

void note_end_of_image() {
  Thread& self = current_thread();
  if (self.busy == 0) {
    const Busy busy(self, address_of(&self));
    advance_and_read_cpu_clock(self, now());
  }
  const raw::Ticks end = now();
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread->end != 0) continue;
    read_thread_name(*thread);
    if (thread != &self) note_final_wait(*thread, end);
  }
  // The loader raises its version when it makes a second namespace.
  if (_r_debug.r_version > 1 &&
      (session.heap != 0 || is_calibrated(raw::HookKind::compiler_call))) {
    note_problem(raw::Problem::separate_namespace);
  }
  image->end = end;
}

// Hooks go on working afterwards, for the threads that are still running.
void finish_image(void* /*unused*/) {
  if (!recording || image->pid != system_call(SYS_getpid)) return;
  note_end_of_image();
  hand_over_to_collector();
}

[[gnu::constructor]] void register_exit_handler() {
  call_last_at_exit(finish_image);
  std::at_quick_exit([] { finish_image(nullptr); });
}

}  // namespace

bool is_recording() { return recording; }

bool start_image(StackRange stack, bool forked) {
  const raw::Image inherited = *image;
  recording = open_arena(session_folder, now());
  if (!recording) {
    detach_thread();
    return false;
  }
  image->command = append_text(command_line);
  image->forked = forked;
  image->rank = rank;
  image->sampled = inherited.sampled;
  image->has_function_hooks = inherited.has_function_hooks;
  image->hook_costs = inherited.hook_costs;
  republish_counters(inherited.counters);
  admit_collector();
  forget_ring();
  start_threads(stack);
  return true;
}

void abandon_recording() {
  const Lock lock;
  note_end_of_image();
  recording = false;
  retire_threads();
}

void note_function_hooks(Thread& thread, raw::HookKind hook) {
  if (thread.tree.calibration_root()->site_state().open > 0) return;
  calibrate_once(thread, hook);
  if (image->has_function_hooks) return;
  image->has_function_hooks = true;
  set_sampling(true);
}

void note_scopes(Thread& thread) {
  calibrate_once(thread, raw::HookKind::scope);
  if (image->sampled && !image->has_function_hooks && session.sampling != raw::Sampling::on) {
    set_sampling(false);
  }
}

STINT_EXPORT void _exit(int status) {
  finish_image(nullptr);
  for (;;) system_call(SYS_exit_group, status);
}

STINT_EXPORT void _Exit(int status) noexcept { _exit(status); }

STINT_EXPORT void STINT_RUNTIME_MARKER() {}

}  // namespace stint::runtime
