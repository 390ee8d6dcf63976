// The settings of the recording that this process belongs to, and its clock.
#pragma once

#include <string_view>

#include "format/clock.h"
#include "format/raw.h"
#include "runtime/cpu.h"

namespace stint::runtime {

extern raw::Session session;
extern std::string_view session_folder;

// Returns false if the environment names no session that this runtime can join.
bool join_session(char** environment);

STINT_SLOW_PATH void read_monotonic_clock(raw::Ticks& time);

[[gnu::always_inline]] inline raw::Ticks now() {
  if (session.clock_source == raw::ClockSource::cycle_counter) [[likely]] {
    return raw::read_cycle_counter();
  }
  raw::Ticks time;
  read_monotonic_clock(time);
  return time;
}

inline raw::Ticks ticks_from_ns(std::uint64_t ns) {
  return raw::ticks_from_ns(ns, session.ticks_per_second);
}

}  // namespace stint::runtime
