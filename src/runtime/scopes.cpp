#include "runtime/scopes.h"

#include "runtime/control.h"
#include "runtime/fibers.h"
#include "runtime/hooks.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

const char* or_placeholder(const char* name) { return name != nullptr ? name : "(null)"; }

[[gnu::noinline]] void begin_carefully(Thread& thread, const char* name, bool is_literal,
                                       Address block, unwind::Registers caller) {
  // A jump out of a block skips its end; entering the block again shows that it is over.
  if (block != 0 && thread.top->identity == block) end_frames_from(thread, thread.top);
  note_scopes(thread);
  if (Site* site = thread.tree.named_site(raw::SiteKind::scope, name, is_literal)) {
    const Code& code = code_at(caller.pc - 1);
    site->begun_at = caller.pc - 1;
    site->code_begin = code.function_start;
    site->code_size = code.function_size;
    if (enter_carefully(thread, *site, caller, caller.sp | kNoSlot, block)) {
      thread.top[-1].node->site_state().holds_scopes = true;
      anchor_top_frame(thread, caller);
    }
  }
  skip_overhead(thread);
}

template <Logging kLogging>
void begin_scope(const char* name, int is_literal, void* block) {
  const Address sp = address_of(__builtin_dwarf_cfa());
  name = or_placeholder(name);
  Thread& thread = current_thread();
  if (thread.busy != 0) [[unlikely]] {
    count_while_busy(thread, name_key(raw::SiteKind::scope, name, is_literal != 0),
                     raw::HookKind::scope);
    return;
  }
  const Busy busy(thread, sp);
  advance(thread, now());
  const Frame* top = thread.top;
  // Frames in between matter only to samples.
  const bool is_plain = sp <= top->fence && sp >= thread.stack.low && top != thread.last_frame &&
                        (block == nullptr || top->identity != address_of(block)) &&
                        (!image->sampled || top->node->site_state().is_called_from(
                                                address_of(__builtin_return_address(0))));
  Node* node = is_plain ? thread.tree.timed_child(
                              top->node, name_key(raw::SiteKind::scope, name, is_literal != 0))
                        : nullptr;
  if (node == nullptr) [[unlikely]] {
    begin_carefully(thread, name, is_literal != 0, address_of(block), caller_registers());
    return;
  }
  if constexpr (kLogging == Logging::if_on) log_enter(thread, *node);
  push_frame(thread, node, sp | kNoSlot, sp, address_of(block));
  ++node->calls;
}

Frame* find_scope(Thread& thread, Address block) {
  bool is_outside_coroutine = false;
  for (Frame* frame = thread.top; frame != thread.frames && frame->node->parent != 0; --frame) {
    const Site& site = frame->node->site_state();
    if (is_scope(*frame) && frame->identity == block) {
      // Whoever resumes a coroutine may have scopes of its own, which are not the coroutine's to
      // end.
      return !is_outside_coroutine || block != 0 || site.outlives_functions ? frame : nullptr;
    }
    is_outside_coroutine = is_outside_coroutine || site.is_coroutine;
  }
  return nullptr;
}

[[gnu::noinline]] void end_carefully(Thread& thread, Address block, unwind::Registers caller) {
  advance(thread, now());
  if (may_have_switched(thread, caller.sp)) follow_stack(thread, caller, false);
  if (Frame* frame = find_scope(thread, block)) {
    end_frame_in_the_middle(thread, frame);
  } else {
    note_problem(raw::Problem::end_without_begin);
  }
  skip_overhead(thread);
}

template <Logging kLogging>
void end_scope(const void* block) {
  const Address sp = address_of(__builtin_dwarf_cfa());
  Thread& thread = current_thread();
  if (thread.busy != 0) [[unlikely]] {
    return;
  }
  const Busy busy(thread, sp);
  // Among the frames above the root, only a scope's identity is null or the address of a block.
  if (thread.top->identity != address_of(block) || thread.top == thread.frames ||
      may_have_switched(thread, sp)) [[unlikely]] {
    end_carefully(thread, address_of(block), caller_registers());
    return;
  }
  advance(thread, now());
  end_frame<kLogging>(thread, raw::HookKind::scope);
}

// Calls `use` with the site, unless a signal handler has interrupted the runtime.
template <typename Use>
[[gnu::always_inline]] inline void with_site(raw::SiteKind kind, const char* name, int is_literal,
                                             Use use) {
  Thread& thread = current_thread();
  if (thread.busy != 0) {
    if (&thread != &unrecorded_thread) note_problem(raw::Problem::dropped_in_signal_handler);
    return;
  }
  const Busy busy(thread, address_of(&name));
  if (Site* site = thread.tree.named_site(kind, or_placeholder(name), is_literal != 0)) {
    use(thread, *site);
  }
}

void note_mark(const char* name, int is_literal) {
  with_site(raw::SiteKind::mark, name, is_literal, [](Thread& thread, Site& site) {
    ++site.untimed;
    if (!has_timeline(thread)) return;
    advance(thread, now());
    log_mark(thread, site);
  });
}

// Counters arrive by an ordinary call, so here alone the runtime may use floating point.
[[gnu::noinline]] STINT_USES_FLOATING_POINT void add_to_gauge(raw::Gauge& gauge,
                                                              const double& value) {
  const QuietFloatingPoint quiet;
  if (gauge.count == 0 || value < gauge.minimum) gauge.minimum = value;
  if (gauge.count == 0 || value > gauge.maximum) gauge.maximum = value;
  gauge.sum = gauge.count == 0 ? value : gauge.sum + value;
  gauge.last = value;
  ++gauge.count;
}

[[gnu::noinline]] void note_counter_value(const char* name, int is_literal, const double& value) {
  with_site(raw::SiteKind::counter, name, is_literal, [&](Thread& thread, Site& site) {
    raw::Gauge* gauge = thread.tree.gauge(site);
    if (gauge == nullptr || is_paused()) return;
    if (gauge->last_time < control->reset_at) gauge->count = 0;
    gauge->last_time = now();
    add_to_gauge(*gauge, value);
    if (!has_timeline(thread)) return;
    advance(thread, gauge->last_time);
    log_counter(thread, site, word_at(address_of(&value)));
  });
}

STINT_USES_FLOATING_POINT void note_counter(const char* name, int is_literal, double value) {
  note_counter_value(name, is_literal, value);
}

template <Logging kLogging>
constexpr stint_calls_ kScopeCalls = {begin_scope<kLogging>,
                                      end_scope<kLogging>,
                                      note_mark,
                                      note_counter,
                                      kLogging == Logging::if_on ? attach_detail : nullptr,
                                      make_request};

}  // namespace

const stint_calls_& scope_calls() {
  return session.timeline == raw::TimelineMode::off ? kScopeCalls<Logging::never>
                                                    : kScopeCalls<Logging::if_on>;
}

}  // namespace stint::runtime
