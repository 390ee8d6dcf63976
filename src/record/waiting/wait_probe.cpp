#include "record/waiting/wait_probe.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/descriptor.h"
#include "support/proc_files.h"

namespace stint {

WaitProbe::WaitProbe(pid_t process, pid_t thread)
    : process_(process),
      thread_(thread),
      folder_(fmt::format("/proc/{}/task/{}/", process, thread)) {}

WaitProbe::State WaitProbe::look() {
  std::string turns = read("schedstat");
  // A kernel that keeps no such account has no file, or zeros.
  if (described_ && turns == turns_ && !turns.empty() && turns[0] != '0') return State::still;
  described_ = false;
  turns_ = std::move(turns);
  const auto call = parse_blocked_call(read("syscall"));
  if (!call) return State::unseen;
  call_ = *call;
  return State::blocked;
}

Wait WaitProbe::describe(RemoteUnwinder* unwinder, std::uintptr_t fence) {
  Wait wait;
  // Tells a fault on a mapped file from a thread that was stopped.
  const bool is_fault =
      call_.number == BlockedCall::kNone && thread_state(process_, thread_) == 'D';
  wait.kind = is_fault ? WaitKind::io : wait_kind(call_);
  if (unwinder != nullptr) wait.stack = unwinder->walk(thread_, call_.pc, call_.sp, fence);
  described_ = read("schedstat") == turns_;
  if (!described_) wait.stack = {};
  return wait;
}

std::string WaitProbe::read(const char* name) const {
  const Descriptor file(open((folder_ + name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> text;
  const ssize_t size = file ? ::read(file.get(), text.data(), text.size()) : 0;
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace stint
