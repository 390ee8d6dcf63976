#include "runtime/hooks.h"

#include "runtime/fibers.h"

namespace stint::runtime {

bool enter_carefully(Thread& thread, Site& site, unwind::Registers caller, Address slot,
                     Address identity) {
  if (site.only_counted || *site.gate != 0) {
    ++site.untimed;
    return false;
  }
  if (!thread.top->node->site_state().is_called_from(caller.pc))
    check_for_inner_stack(thread, caller);
  catch_up(thread, caller);
  Node* parent = thread.top->node;
  const Address callee_start = site.hook == raw::HookKind::sled ? site.code_begin : 0;
  if (image->sampled && parent != thread.tree.calibration_root() &&
      (!parent->site_state().is_called_from(caller.pc) ||
       code_at(caller.pc - 1).jumper_above(callee_start) != nullptr)) {
    std::size_t unwound_frames = 0;
    parent = node_for_stack(thread, caller, false, callee_start, unwound_frames);
  }
  if (!open_counted_frame(thread, site, thread.tree.child(parent, site), slot, identity))
    return false;
  if (thread.top->fence == 0 && site.hook == raw::HookKind::sled)
    discard_fiber_at(thread.top->anchor);
  return true;
}

bool open_counted_frame(Thread& thread, Site& site, Node* node, Address slot, Address identity) {
  if (node == nullptr || !open_frame(thread, node, slot, identity, true)) {
    ++site.untimed;
    return false;
  }
  return confirm_or_only_count(thread, node);
}

void count_while_busy(Thread& thread, Key key, raw::HookKind hook) {
  if (&thread == &unrecorded_thread) return;
  if (Site* site = thread.tree.find_site(key)) {
    __atomic_fetch_add(&site->untimed, 1, __ATOMIC_RELAXED);
  } else if (hook != raw::HookKind::sled || !count_without_site(thread, key)) {
    note_problem(raw::Problem::dropped_in_signal_handler);
  }
}

}  // namespace stint::runtime
