#include "runtime/sandbox.h"

#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "runtime/lock.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

// What hooks, samples, new threads and an exit need.
constexpr auto kRuntimeSystemCalls = std::to_array<std::uint32_t>({
#ifdef SYS_arch_prctl
    SYS_arch_prctl,
#endif
    SYS_clock_gettime,  SYS_close,         SYS_flock,       SYS_ftruncate, SYS_futex,
    SYS_getpid,         SYS_getppid,       SYS_getrlimit,   SYS_getrusage, SYS_gettid,
    SYS_madvise,        SYS_mmap,          SYS_mprotect,    SYS_mremap,    SYS_munmap,
    SYS_newfstatat,     SYS_openat,        SYS_prctl,       SYS_read,      SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigreturn,  SYS_sigaltstack, SYS_tgkill,    SYS_timer_create,
    SYS_timer_delete,   SYS_timer_settime,
});

// What the filter's accumulator holds when it reaches an instruction.
enum class Loaded : std::uint8_t { unreached, number, architecture, unknown };

Loaded loaded_by(const sock_filter& load) {
  if (load.code != (BPF_LD | BPF_W | BPF_ABS)) return Loaded::unknown;
  if (load.k == offsetof(seccomp_data, nr)) return Loaded::number;
  return load.k == offsetof(seccomp_data, arch) ? Loaded::architecture : Loaded::unknown;
}

std::optional<bool> is_taken(const sock_filter& jump, Loaded loaded, std::uint32_t number) {
  if (loaded == Loaded::unknown || BPF_SRC(jump.code) != BPF_K) return std::nullopt;
  const std::uint32_t value = loaded == Loaded::number ? number : kAuditArchitecture;
  if (BPF_OP(jump.code) == BPF_JEQ) return value == jump.k;
  if (BPF_OP(jump.code) == BPF_JGT) return value > jump.k;
  return BPF_OP(jump.code) == BPF_JGE ? value >= jump.k : (value & jump.k) != 0;
}

// Follows both ways wherever the call's arguments decide. Filters only jump forwards.
bool may_kill(std::span<const sock_filter> filter, std::uint32_t number) {
  static std::array<Loaded, BPF_MAXINSNS> states;
  states = {Loaded::unknown};
  for (std::size_t index = 0; index < filter.size(); ++index) {
    const sock_filter& step = filter[index];
    const Loaded loaded = states[index];
    const auto reach = [&](std::size_t skipped, Loaded with) {
      if (index + 1 + skipped >= filter.size()) return;
      Loaded& state = states[index + 1 + skipped];
      state = state == Loaded::unreached || state == with ? with : Loaded::unknown;
    };
    if (loaded == Loaded::unreached) continue;

    if (BPF_CLASS(step.code) == BPF_RET) {
      if (BPF_RVAL(step.code) != BPF_K || (step.k & SECCOMP_RET_ACTION) < SECCOMP_RET_ERRNO)
        return true;
    } else if (BPF_CLASS(step.code) != BPF_JMP) {
      reach(0, loaded_by(step));
    } else if (BPF_OP(step.code) == BPF_JA) {
      reach(step.k, loaded);
    } else {
      const std::optional<bool> taken = is_taken(step, loaded, number);
      if (taken.value_or(true)) reach(step.jt, loaded);
      if (!taken.value_or(false)) reach(step.jf, loaded);
    }
  }
  return false;
}

// Libraries pass a null program to ask what the kernel supports.
bool is_hostile(long program) {
  if (!is_readable(program)) return false;
  const auto& [length, steps] = *reinterpret_cast<const sock_fprog*>(program);
  if (length > BPF_MAXINSNS || !is_readable(address_of(steps))) return false;
  const std::span<const sock_filter> filter(steps, length);
  const Lock lock;
  return std::ranges::any_of(kRuntimeSystemCalls,
                             [filter](std::uint32_t number) { return may_kill(filter, number); });
}

}  // namespace

void before_seccomp(long operation, long program) {
  if (!is_recording()) return;
  if ((operation == SECCOMP_SET_MODE_STRICT && program == 0) ||
      (operation == SECCOMP_SET_MODE_FILTER && is_hostile(program))) {
    note_problem(raw::Problem::sandboxed);
    abandon_recording();
  }
}

// libc's takes five arguments whatever it was given.
STINT_EXPORT int stint_prctl(int option, long a, long b, long c, long d) asm("prctl");
int stint_prctl(int option, long a, long b, long c, long d) {
  if (option == PR_SET_SECCOMP) {
    const bool is_strict = a == SECCOMP_MODE_STRICT;
    before_seccomp(is_strict ? SECCOMP_SET_MODE_STRICT : SECCOMP_SET_MODE_FILTER,
                   is_strict ? 0 : b);
  }
  return with_errno(system_call(SYS_prctl, option, a, b, c, d));
}

}  // namespace stint::runtime
