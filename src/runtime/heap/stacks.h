// Numbers the stacks of one thread's allocator calls, and describes each in the log when it is new.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/heap/lane.h"
#include "runtime/heap/stack_cache.h"
#include "runtime/thread.h"

namespace stint::runtime {

class Stacks {
 public:
  // Both give 0 if memory ran out.
  [[gnu::always_inline]] std::uint32_t whole(unwind::Registers caller, Thread& thread, Lane& lane) {
    fp_ = caller.fp;
    open_frames_ = thread.current ^ thread.fence << 16;
    const std::uint32_t known = cache_.find(caller.pc, caller.sp);
    return known != 0 ? known : learn_whole(caller, thread, lane);
  }

  [[gnu::always_inline]] std::uint32_t innermost(Address pc, Lane& lane) {
    const std::uint32_t known = cache_.find(pc);
    return known != 0 ? known : learn_innermost(pc, lane);
  }

  // Call before first use, and when code may have been unloaded.
  bool forget() { return cache_.clear(); }

 private:
  class Walk;
  static constexpr std::size_t kMostChecks = 3 * kMaxUnwoundFrames;

  std::uint32_t learn_whole(unwind::Registers caller, Thread& thread, Lane& lane);
  std::uint32_t learn_innermost(Address pc, Lane& lane);

  StackCache cache_;
  // What a walk depends on besides the stack, kept in memory so that it can be checked alike.
  volatile Address fp_;
  volatile Address open_frames_;
  std::array<StackCheck, kMostChecks> checks_;  // Of the walk in progress.
};

}  // namespace stint::runtime
