// Preloaded into a program, walks its stack at each profiling signal with both stint's unwinder
// and libunwind. Prints the tallies as JSON on standard error at exit.
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <signal.h>
#include <time.h>

#include <bit>
#include <cstdio>
#include <cstring>

#include "unwind/eh_frame.h"

namespace {

using stint::unwind::Registers;
using stint::unwind::Step;

void* pointer_to(std::uintptr_t address) { return std::bit_cast<void*>(address); }

struct OwnMemory {
  static bool read(std::uintptr_t address, std::uintptr_t& word) {
    word = *static_cast<const std::uintptr_t*>(pointer_to(address));
    return true;
  }
};

long complete, lost, different;
timer_t timer;

stint::unwind::Frame frame_at(std::uintptr_t pc) {
  dl_find_object module;
  if (_dl_find_object(pointer_to(pc), &module) != 0) return {};
  return stint::unwind::find_frame({static_cast<std::uint8_t*>(module.dlfo_eh_frame),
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

// At the `ret` of a frame that gcc realigned, libunwind follows a stale rule for fp into garbage.
bool misleads_libunwind(std::uintptr_t pc) {
  return std::memcmp(pointer_to(pc - 4), "\x49\x8d\x62\xf8\xc3", 5) == 0;
}

long& compare() {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  Registers ours = registers_of(cursor);
  OwnMemory memory;
  bool alone = false;
  for (Step last = Step::caller;;) {
    last = step(frame_at(ours.pc - (last == Step::caller)).rule, ours, memory);
    if (last == Step::lost) return lost;
    if (last == Step::outermost) return !alone && unw_step(&cursor) > 0 ? different : complete;
    if (alone) continue;
    if (unw_step(&cursor) <= 0) return different;
    const Registers theirs = registers_of(cursor);
    if (ours.pc != theirs.pc || ours.sp != theirs.sp) return different;
    alone = last == Step::interrupted && misleads_libunwind(ours.pc);
  }
}

// One shot at a time, so that the program gets on however long a comparison takes.
void arm() {
  const itimerspec soon{{}, {0, 100'000}};
  timer_settime(timer, 0, &soon, nullptr);
}

[[gnu::constructor]] void start() {
  struct sigaction action {};
  action.sa_handler = [](int number) {
    ++compare();
    if (number == SIGPROF) arm();
  };
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGPROF, &action, nullptr);
  sigevent event{};
  event.sigev_signo = SIGPROF;
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  arm();
}

[[gnu::destructor]] void finish() {
  signal(SIGPROF, SIG_IGN);
  std::fprintf(stderr, R"({"complete": %ld, "lost": %ld, "different": %ld})", complete, lost,
               different);
}

}  // namespace
