#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "record/waiting/remote_memory.h"
#include "record/waiting/remote_modules.h"

namespace stint {

struct RemoteStack {
  // Innermost first: where each function starts, or its pc if no unwind table says.
  std::vector<std::uintptr_t> frames;
  bool complete = false;  // Whether they reach the fence or the outermost frame.
};

// Walks the stacks of another process's blocked threads, from the sp and pc that the kernel tells.
class RemoteUnwinder {
 public:
  // The kernel does not tell a blocked thread's link register.
  static constexpr bool kCanWalk = !unwind::cpu::kHasLinkRegister;
  static constexpr std::size_t kMaxFrames = 1024;

  RemoteUnwinder() = default;
  RemoteUnwinder(const RemoteUnwinder&) = delete;
  RemoteUnwinder& operator=(const RemoteUnwinder&) = delete;

  // Gives the frames that lie wholly below the stack address `fence`. Like the runtime's
  // samples, they leave out the outermost: _start or clone.
  RemoteStack walk(pid_t thread, std::uintptr_t pc, std::uintptr_t sp, std::uintptr_t fence);

  void note_unloaded_module() {
    modules_are_stale_ = true;
    dead_ends_.clear();
  }
  RemoteModules& modules() { return modules_; }

 private:
  enum class Link : std::uint8_t { none, doubtful, likely };

  RemoteStack walk_from(unwind::Registers registers, std::uintptr_t fence);
  std::uintptr_t hooked_function_called_before(std::uintptr_t return_address);
  std::uintptr_t find_fp(const unwind::Frame& frame, unwind::Registers registers);
  Link link(std::uintptr_t return_address, const unwind::Frame& callee);
  bool chain_holds(unwind::Rule rule, unwind::Registers registers);

  RemoteMemory memory_;
  RemoteModules modules_{memory_};
  absl::flat_hash_map<std::uintptr_t, std::uintptr_t> hooked_callees_;  // By return address.
  bool modules_are_stale_ = true;
  absl::flat_hash_set<std::uintptr_t> dead_ends_;
};

}  // namespace stint
