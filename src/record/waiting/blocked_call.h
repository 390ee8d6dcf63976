#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/profile.h"

namespace stint {

// Where a thread is blocked, as /proc/PID/task/TID/syscall tells it.
struct BlockedCall {
  static constexpr long kNone = -1;  // Blocked outside any system call: a page fault, or stopped.

  long number = kNone;
  std::array<std::uint64_t, 6> arguments{};
  std::uintptr_t sp = 0;
  std::uintptr_t pc = 0;
};

// Gives nothing for a thread that is running or has ended.
std::optional<BlockedCall> parse_blocked_call(std::string_view text);

WaitKind wait_kind(const BlockedCall& call);

}  // namespace stint
