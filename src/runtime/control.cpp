#include "runtime/control.h"

#include <atomic>
#include <utility>

#include "runtime/lock.h"
#include "runtime/patching.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

constexpr long kAnswerSeconds = 5;

std::atomic<bool> has_demoted_for_pause;

}  // namespace

raw::Control absent_control;
raw::Control* control = &absent_control;

void make_request(int kind) {
  Thread& thread = current_thread();
  if (thread.busy != 0 || control == &absent_control) {
    return note_problem(raw::Problem::unanswered_request);
  }
  const Busy busy(thread, address_of(&kind));
  advance_and_read_cpu_clock(thread, now());
  raw::ControlChannel channel(
      *control, [](long number, auto... args) { return system_call(number, args...); });
  const raw::Request request{static_cast<raw::RequestKind>(kind), image->pid, address_of(&thread)};
  if (!channel.ask(request, session.collector, kAnswerSeconds, [] {})) {
    note_problem(raw::Problem::unanswered_request);
  }
  follow_pause();
  start_measuring_waits(thread);
  skip_overhead(thread);
}

void demote_for_pause(Site& site) {
  const Lock lock;
  if (site.function == nullptr || site.function->gate != 0) return;
  demote(*site.code_module, *site.function);
  site.function->is_paused = true;
  has_demoted_for_pause = true;
}

void follow_pause() {
  if (!has_demoted_for_pause.load(std::memory_order_relaxed) || is_paused()) return;
  const Lock lock;
  has_demoted_for_pause = false;
  for (Module* module = first_module(); module != nullptr; module = module->next) {
    for (Function& function : module->functions) {
      if (!std::exchange(function.is_paused, false)) continue;
      const std::uint8_t promotions = function.promotions;
      promote(function);
      function.promotions = promotions;
    }
  }
}

}  // namespace stint::runtime
