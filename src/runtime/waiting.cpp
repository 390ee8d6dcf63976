#include "runtime/waiting.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "runtime/control.h"
#include "runtime/demotion.h"
#include "runtime/timeline/events.h"

namespace stint::runtime {
namespace {

// A reading costs about 1% of the usual gap. A thread that has just blocked is watched more closely
// for a while, as hand-overs between threads can be this short.
constexpr std::uint64_t kUsualGapNs = 40'000;
constexpr std::uint64_t kWatchfulGapNs = 4'000;
// During a pause, readings only keep its waits from being booked after it.
constexpr std::uint64_t kPausedGapNs = 1'000'000;
constexpr unsigned kWatchfulReadings = 32;
// Smaller differences between the two clocks come from reading one after the other.
constexpr std::uint64_t kShortestWaitNs = 1'000;

long count_voluntary_switches() {
  rusage usage;
  usage.ru_nvcsw = 0;
  system_call(SYS_getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

raw::Ticks waited_since_reading(const Thread& thread, raw::Ticks time, std::uint64_t cpu_ns) {
  const raw::Ticks running_until =
      thread.last_reading.wall + ticks_from_ns(cpu_ns - thread.last_reading.cpu_ns);
  return time > running_until ? time - running_until : 0;
}

void book_wait(Thread& thread, raw::Ticks raw::Node::*kind, raw::Ticks wait) {
  current_node(thread)->*kind += wait;
  if (session.cpu_clock) thread.skew += wait;
  if (!has_timeline(thread)) return;
  log_wait(thread, kind == &raw::Node::blocked ? raw::Op::blocked : raw::Op::preempted, wait);
}

void book_overhead(Thread& thread, raw::Ticks spent) {
  current_node(thread)->overhead += spent;
  thread.skew += spent;
  if (has_timeline(thread)) log_overhead(thread, spent);
}

}  // namespace

void advance_and_read_cpu_clock(Thread& thread, raw::Ticks time) {
  if (static_cast<std::int64_t>(time - thread.last) < 0) {
    note_problem(raw::Problem::clock_went_back);
    thread.skew += time - thread.last;
    thread.last = time;
    start_measuring_waits(thread);
    return;
  }
  const raw::Ticks gap = time - thread.last;
  current_node(thread)->self += gap;
  thread.last = time;

  auto& reading = thread.last_reading;
  if (is_paused() && time - reading.wall < ticks_from_ns(kPausedGapNs)) return;
  const std::uint64_t cpu_ns = read_cpu_clock(CLOCK_THREAD_CPUTIME_ID);
  const raw::Ticks waited = waited_since_reading(thread, time, cpu_ns);
  if (reading.watchful_readings > 0) --reading.watchful_readings;
  if (waited > ticks_from_ns(kShortestWaitNs)) {
    const long switches = count_voluntary_switches();
    const bool blocked = switches != reading.voluntary_switches;
    book_wait(thread, blocked ? &raw::Node::blocked : &raw::Node::preempted, std::min(waited, gap));
    reading.voluntary_switches = switches;
    if (blocked) reading.watchful_readings = kWatchfulReadings;
  }
  thread.long_gap = ticks_from_ns(reading.watchful_readings > 0 ? kWatchfulGapNs : kUsualGapNs);

  reading.cpu_ns = cpu_ns;
  reading.wall = time;
  follow_pause();
  if (!is_paused()) serve_promotion_requests(thread);
  skip_overhead(thread);
}

void skip_overhead(Thread& thread) {
  const raw::Ticks time = now();
  if (static_cast<std::int64_t>(time - thread.last) <= 0) return;
  raw::Ticks spent = time - std::exchange(thread.last, time);
  if (spent > ticks_from_ns(kUsualGapNs)) {
    // System calls prompt the scheduler, and the wait that follows is not the runtime's cost.
    const std::uint64_t cpu_ns = read_cpu_clock(CLOCK_THREAD_CPUTIME_ID);
    const raw::Ticks waited = std::min(spent, waited_since_reading(thread, time, cpu_ns));
    current_node(thread)->self += waited;
    book_wait(thread, &raw::Node::preempted, waited);
    // Where system calls are slow, this one would pass for a long gap, and prompt the next.
    thread.last = std::max(time, now());
    thread.last_reading.cpu_ns = cpu_ns;
    thread.last_reading.wall = thread.last;
    spent += thread.last - time - waited;
  }
  book_overhead(thread, spent);
}

void skip_overhead(Thread& thread, raw::Ticks spent) {
  thread.last += spent;
  book_overhead(thread, spent);
}

void start_measuring_waits(Thread& thread) {
  thread.long_gap = ticks_from_ns(kUsualGapNs);
  thread.last_reading.voluntary_switches = count_voluntary_switches();
  thread.last_reading.cpu_ns = read_cpu_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.last_reading.wall = now();
}

void note_final_wait(Thread& thread, raw::Ticks end) {
  const std::uint64_t cpu_ns = read_cpu_clock(cpu_clock_of(thread, CpuClock::exact));
  if (cpu_ns < thread.last_reading.cpu_ns) return;
  thread.blocked_after_last = waited_since_reading(thread, end, cpu_ns);
}

}  // namespace stint::runtime
