// Preloaded into a program, walks its stack at each profiling signal with both stint's unwinder
// and libunwind. Prints the tallies as JSON on standard error at exit.
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <signal.h>
#include <time.h>

#include <cstdio>

#include "unwind/eh_frame.h"

namespace {

using namespace stint::unwind;

struct OwnMemory {
  static bool read(std::uintptr_t address, std::uintptr_t& word) {
    word = *reinterpret_cast<const std::uintptr_t*>(address);
    return true;
  }
};

long complete, lost, different, frames, signal_frames;
timer_t timer;

Frame frame_at(std::uintptr_t pc) {
  dl_find_object module;
  if (_dl_find_object(reinterpret_cast<void*>(pc), &module) != 0) return {};
  return find_frame({static_cast<std::uint8_t*>(module.dlfo_eh_frame),
                     static_cast<std::uint8_t*>(module.dlfo_map_start),
                     static_cast<std::uint8_t*>(module.dlfo_map_end), 0},
                    pc);
}

Registers registers_of(unw_cursor_t& cursor) {
  Registers registers;
  unw_get_reg(&cursor, UNW_REG_IP, &registers.pc);
  unw_get_reg(&cursor, UNW_REG_SP, &registers.sp);
  unw_get_reg(&cursor, UNW_X86_64_RBP, &registers.fp);
  return registers;
}

long& compare() {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  Registers ours = registers_of(cursor);
  OwnMemory memory;
  for (Step last = Step::caller;; ++frames) {
    last = step(frame_at(ours.pc - (last == Step::caller)).rule, ours, memory);
    if (last == Step::lost) return lost;
    const bool more = unw_step(&cursor) > 0;
    if (last == Step::outermost) return more ? different : complete;
    signal_frames += last == Step::interrupted;
    const Registers theirs = registers_of(cursor);
    if (!more || ours.pc != theirs.pc || ours.sp != theirs.sp) return different;
  }
}

// One shot at a time, so that the program gets on however long a comparison takes.
void arm() {
  const itimerspec soon{{}, {0, 100'000}};
  timer_settime(timer, 0, &soon, nullptr);
}

[[gnu::constructor]] void start() {
  struct sigaction action {};
  action.sa_handler = [](int) {
    ++compare();
    arm();
  };
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  sigevent event{};
  event.sigev_signo = SIGPROF;
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  arm();
}

[[gnu::destructor]] void finish() {
  signal(SIGPROF, SIG_IGN);
  std::fprintf(stderr,
               R"({"complete": %ld, "lost": %ld, "different": %ld, "frames": %ld, )"
               R"("signal_frames": %ld})",
               complete, lost, different, frames, signal_frames);
}

}  // namespace
