#include "runtime/frames.h"

#include <algorithm>

#include "runtime/fibers.h"

namespace stint::runtime {
namespace {

bool grow_frames(Thread& thread) {
  const std::size_t count = thread.last_frame + 1 - thread.frames;
  auto* frames = allocate<Frame>(count * 2);
  if (frames == nullptr) return false;
  std::copy_n(thread.frames, count, frames);
  thread.top = frames + (thread.top - thread.frames);
  thread.frames = frames;
  thread.last_frame = frames + count * 2 - 1;
  return true;
}

void end_top_frame(Thread& thread) { end_frame(thread, thread.top->node->site_state().hook); }

// A coroutine's variables are not on the stack, and it leaves its blocks without ending them.
bool is_coroutine_block(const Thread& thread, const Frame& scope) {
  return scope.identity != 0 && scope.fence != 0 && !thread.stack.contains(scope.identity);
}

bool is_dead(const Thread& thread, const Frame& frame, Address sp) {
  if ((frame.slot & kNoSlot) != 0) {
    return stack_address(frame) < sp && (!is_scope(frame) || is_coroutine_block(thread, frame));
  }
  return frame.slot < sp || word_at(frame.slot) != frame.identity;
}

void end_dead_frames(Thread& thread, Address sp) {
  // A live function's frame vouches for those beneath it.
  Frame* outermost_dead = nullptr;
  for (Frame* frame = thread.top; frame != thread.frames; --frame) {
    if (is_dead(thread, *frame, sp)) {
      outermost_dead = frame;
    } else if (!is_scope(*frame)) {
      break;
    }
  }
  if (outermost_dead != nullptr) end_frames_from(thread, outermost_dead);
}

// Unlike a fiber, a handler that has been left will never go on.
void end_frames_on_signal_stack(Thread& thread) {
  const StackRange alternate = signal_stack();
  while (alternate.contains(stack_address(*thread.top))) end_top_frame(thread);
}

// The node below `copied_ancestor` that matches `node` and the untimed frames just above it.
Node* copy_path(Thread& thread, Node* copied_ancestor, const Node* node) {
  std::size_t untimed = 0;
  const auto ancestor = [node](std::size_t levels) {
    const Node* above = node;
    while (levels-- > 0) above = above->parent_node();
    return above;
  };
  while (ancestor(untimed + 1)->site_state().kind == raw::SiteKind::unwound) ++untimed;

  Node* copy = copied_ancestor;
  for (std::size_t levels = untimed + 1; levels-- > 0 && copy != nullptr;) {
    Site* site = thread.tree.copy_site(ancestor(levels)->site_state());
    copy = site != nullptr ? thread.tree.child(copy, *site) : nullptr;
  }
  return copy;
}

// Makes the frame a child of the innermost one. It keeps its start, and its call moves with it.
void reattach(Thread& thread, Frame frame, Address lowest_sp) {
  Node* node = thread.tree.child(thread.top->node, frame.node->site_state());
  if (node == nullptr) return;
  if (frame.node->calls > 0) {
    --frame.node->calls;
    ++node->calls;
  }
  if (is_scope(frame) && lowest_sp != 0) {
    frame.slot = std::max(stack_address(frame), lowest_sp) | kNoSlot;
    frame.node->site_state().outlives_functions = true;
  }
  open_frame(thread, node, frame.slot, frame.identity);
  thread.top->start = frame.start;
  thread.top->chain = frame.chain;
  thread.top->anchor = frame.anchor;
}

}  // namespace

void count_in_new_histogram(Thread& thread, Site& site, raw::Ticks duration) {
  const unsigned bucket = raw::bucket_of(duration);
  raw::Histogram* histogram = thread.tree.add_histogram(site, bucket / raw::kBucketsPerHistogram);
  if (histogram != nullptr) ++histogram->calls[bucket % raw::kBucketsPerHistogram];
  skip_overhead(thread);
}

void start_frames(Thread& thread) {
  thread.frames->slot = ~Address{0};
  thread.frames->fence = thread.stack.high;
  set_top(thread, thread.frames);
  start_measuring_waits(thread);
}

bool open_frame(Thread& thread, Node* node, Address slot, Address identity, bool is_new_call) {
  if (thread.top == thread.last_frame && !grow_frames(thread)) {
    note_problem(raw::Problem::out_of_space);
    return false;
  }
  if (has_timeline(thread)) (is_new_call ? log_enter_carefully : log_resume)(thread, *node);
  // A fence of 0 sends every event above a foreign stack's frame down the careful path.
  const Address address = slot & ~kNoSlot;
  push_frame(thread, node, slot, thread.stack.contains(address) ? address : 0, identity);
  thread.top->anchor = slot + kWordBytes;
  return true;
}

bool reopen_frame(Thread& thread, const Frame& original) {
  const bool is_root = original.node->parent == 0;
  Node* node = is_root ? thread.frames->node : copy_path(thread, thread.top->node, original.node);
  if (node == nullptr || !open_frame(thread, node, original.slot, original.identity)) return false;
  thread.top->chain = original.chain;
  thread.top->anchor = original.anchor;
  return true;
}

void end_frames_from(Thread& thread, const Frame* frame) {
  for (std::ptrdiff_t count = thread.top + 1 - frame; count > 0; --count) end_top_frame(thread);
}

void end_frame_in_the_middle(Thread& thread, Frame* frame) {
  // Functions outlive a STINT_END, and a block in a coroutine, whose variables are not on the
  // stack.
  const bool ends_scope = is_scope(*frame) && !thread.stack.contains(frame->identity);
  // STINT_BEGIN outlives the function that it stands in, but stops while a coroutine is suspended.
  const bool keeps_scopes = !frame->node->site_state().is_coroutine;
  const auto carries_on = [&](const Frame& above) {
    return ends_scope || (keeps_scopes && is_manual_scope(above));
  };
  const Address lowest_sp = ends_scope ? 0 : stack_address(*frame) + kWordBytes;
  const std::size_t first = frame - thread.frames;
  const std::size_t last = thread.top - thread.frames;

  for (std::size_t index = last; index > first; --index) {
    if (carries_on(thread.frames[index])) {
      pop_frame(thread);
    } else {
      end_top_frame(thread);
    }
  }
  end_top_frame(thread);
  for (std::size_t index = first + 1; index <= last; ++index) {
    if (carries_on(thread.frames[index])) reattach(thread, thread.frames[index], lowest_sp);
  }
}

void end_frames_below(Thread& thread, Address sp) {
  // A jump to a foreign stack may be a switch of fibers; the next event will tell.
  if (!thread.stack.contains(sp) || thread.top->fence >= sp) return;
  advance(thread, now());
  if (thread.top->fence == 0) end_frames_on_signal_stack(thread);
  suspend_fiber(thread);
  while (stack_address(*thread.top) < sp) end_top_frame(thread);
}

void catch_up(Thread& thread, unwind::Registers registers) {
  if (may_have_switched(thread, registers.sp)) follow_stack(thread, registers, false);
  if (thread.stack.contains(registers.sp)) end_dead_frames(thread, registers.sp);
}

void end_overwritten_frames(Thread& thread) {
  while (thread.top->slot == thread.top->fence &&
         word_at(thread.top->slot) != thread.top->identity) {
    end_top_frame(thread);
  }
}

Node* node_for_stack(Thread& thread, unwind::Registers registers, bool pc_is_exact,
                     Address callee_start, std::size_t& unwound_frames) {
  std::size_t count = 0;
  const Address fence =
      thread.top == thread.frames ? thread.stack.high : stack_address(*thread.top);
  const bool is_whole =
      walk_stack(registers, pc_is_exact, callee_start, thread.stack, fence, [&](const Code& code) {
        if (!code.is_stint) thread.unwound[count++] = &code;
        return count < kMaxUnwoundFrames;
      });
  if (!is_whole && !thread.stack.contains(registers.sp) && count < kMaxUnwoundFrames) {
    // A fiber's first function has no true caller.
    if (count > 1 && thread.unwound[count - 1]->function_size == 0) --count;
  } else if (!is_whole && pc_is_exact) {
    note_problem(raw::Problem::cut_stack);
  }
  unwound_frames = count;

  Node* node = thread.top->node;
  while (count-- > 0) {
    Site* site = thread.tree.unwound_site(*thread.unwound[count]);
    Node* child = site != nullptr ? thread.tree.child(node, *site) : nullptr;
    if (child == nullptr) break;
    node = child;
  }
  return node;
}

}  // namespace stint::runtime
