#include "runtime/demotion.h"

#include <algorithm>

#include "runtime/calibration.h"
#include "runtime/control.h"
#include "runtime/linking.h"
#include "runtime/lock.h"
#include "runtime/patching.h"
#include "runtime/waiting.h"

namespace stint::runtime {
namespace {

// Nothing is demoted while timing takes less than this fraction of the thread's time. Above it, a
// function is demoted if its mean call is shorter than so many times the cost of timing it.
constexpr raw::Ticks kOverheadBudget = 100;
constexpr raw::Ticks kTiny = 100;
// Chains of short wrappers add up, so the limit rises while the budget is far exceeded.
constexpr raw::Ticks kHighOverhead = 25;
constexpr raw::Ticks kTinyUnderHighOverhead = 400;
// Well above both, so that a function does not go back and forth.
constexpr raw::Ticks kNoLongerTiny = 2000;
constexpr std::uint32_t kSamplesPerJudgement = 3;
constexpr std::uint8_t kMostPromotions = 50;

// Calibrating once in this many reviews costs under 0.4% of what the hooks do.
constexpr std::uint64_t kReviewsPerCalibration = 64;
thread_local std::uint64_t reviews;

raw::Ticks cost_of(raw::HookKind hook) { return call_costs[static_cast<std::size_t>(hook)].whole; }

bool is_hot_and_tiny(const Thread& thread, const Site& site) {
  const raw::Ticks elapsed = thread.last - std::max(site.reviewed_at, thread.start);
  const raw::Ticks overhead = thread.skew - site.skew_at_review;
  if (overhead * kOverheadBudget < elapsed) return false;
  // While a recursive call is open, none of its inner calls is outermost.
  const raw::Ticks time =
      site.open > 0 ? elapsed - std::min(overhead, elapsed) : site.outermost_time;
  const raw::Ticks limit = overhead * kHighOverhead > elapsed ? kTinyUnderHighOverhead : kTiny;
  return time < kCallsPerReview * limit * cost_of(site.hook);
}

std::uint64_t untimed_calls(Thread& thread, const Function& function) {
  const Site* site = thread.tree.find_site(entry_hook_return(function.entry));
  return (site != nullptr ? site->untimed : 0) +
         (function.counter_plus_one != 0 ? thread.counters()[function.counter_plus_one - 1] : 0);
}

void promote_unless_fickle(Function& function) {
  if (function.promotions < kMostPromotions) promote(function);
}

// Whether the samples that found the function on the stack have outweighed its calls.
bool has_turned_slow(Site& watched, std::uint64_t calls, raw::Ticks weight, raw::HookKind hook) {
  if (watched.samples++ == 0) {
    watched.calls_when_watched = calls;
    watched.sampled_time = 0;
    return false;
  }
  watched.sampled_time += weight;
  if (watched.samples <= kSamplesPerJudgement) return false;
  watched.samples = 0;
  return watched.sampled_time >
         (calls - watched.calls_when_watched + 1) * kNoLongerTiny * cost_of(hook);
}

// The observer saw `pc` a while ago, and its library may have been unmapped since. One that is
// attached stays for as long as the Lock is held.
bool may_hold_demoted_code(Address pc) {
  return is_readable(pc) &&
         (is_calibrated(raw::HookKind::compiler_call) || module_at(pc).is_attached);
}

}  // namespace

void review(Thread& thread, Site& site) {
  site.calls_until_review = kCallsPerReview;
  if (is_runtime_code(site.code_module->bias + site.address)) return;
  // A scope costs more under an untimed function than that function's hooks do.
  const bool may_demote = !session.time_all && site.kind == raw::SiteKind::function &&
                          !site.holds_scopes &&
                          (session.slow_call == 0 || site.watch == raw::Watch::unwatched);
  if (may_demote && is_hot_and_tiny(thread, site)) {
    if (site.function != nullptr) {
      demote(*site.code_module, *site.function);
    } else {
      site.only_counted = true;
    }
  } else if (may_demote && is_paused()) {
    demote_for_pause(site);
  }
  site.outermost_time = 0;
  site.reviewed_at = thread.last;
  site.skew_at_review = thread.skew;

  finish_demotions();
  if (++reviews % kReviewsPerCalibration == 0) calibrate(thread, site.hook);
  // Many short waits never make a long gap, and must not pile up for the next one.
  if (thread.last - thread.last_reading.wall > thread.long_gap * 32) {
    skip_overhead(thread);
    advance_and_read_cpu_clock(thread, thread.last);
  }
  skip_overhead(thread);
}

void watch_demoted_functions(Thread& thread, std::span<const Code* const> frames,
                             raw::Ticks weight) {
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    const Code& code = **frame;
    const auto is_same = [&](const Code* other) {
      return other->function_start == code.function_start;
    };
    if (std::any_of(frames.begin(), frame, is_same)) continue;

    if (Function* function = code.function) {
      Site* watched = function->gate == kDemoted ? thread.tree.unwound_site(code) : nullptr;
      if (watched != nullptr && has_turned_slow(*watched, untimed_calls(thread, *function), weight,
                                                raw::HookKind::sled)) {
        promote_unless_fickle(*function);
      }
    } else if (Site* site = thread.tree.find_site(code.function_start)) {
      if (site->only_counted && has_turned_slow(*site, site->untimed, weight, site->hook)) {
        site->only_counted = false;
      }
    }
  }
}

void serve_promotion_requests(Thread& thread) {
  for (std::uint64_t& request : thread.promotion_requests) {
    if (__atomic_load_n(&request, __ATOMIC_RELAXED) == 0) return;
    const Address pc = __atomic_exchange_n(&request, 0, __ATOMIC_RELAXED);
    const Lock lock;
    if (!may_hold_demoted_code(pc)) continue;
    const Code& code = code_at(pc);
    if (code.function != nullptr) {
      promote_unless_fickle(*code.function);
    } else if (Site* site = thread.tree.find_site(code.function_start)) {
      site->only_counted = false;
    }
  }
}

bool count_without_site(Thread& thread, Address pc) {
  const Lock lock;
  Module& module = module_at(pc);
  Function* function = module.function_within(pc - kLongestSled, pc);
  if (function == nullptr || !assign_counter(module, *function)) return false;
  ++thread.counters()[function->counter_plus_one - 1];
  return true;
}

}  // namespace stint::runtime
