#include "runtime/frames.h"

#include <algorithm>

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

bool is_manual_scope(const Frame& frame) { return is_scope(frame) && frame.identity == 0; }

// Other stacks may have been freed, so only the thread's own is read.
bool is_dead(const Thread& thread, const Frame& frame, Address sp) {
  if (!thread.stack.contains(stack_address(frame))) return thread.stack.contains(sp);
  if (!thread.stack.contains(sp)) return false;
  if ((frame.slot & kNoSlot) != 0) return !is_scope(frame) && stack_address(frame) < sp;
  // A lower frame that is intact may belong to a fiber or handler whose stack is a local array.
  return frame.slot == sp - kWordBytes || word_at(frame.slot) != frame.identity;
}

// Makes the frame a child of the innermost one. It keeps its start, and its call moves with it.
void reattach(Thread& thread, Frame frame, Address lowest_sp) {
  Node* node = thread.tree.child(thread.top->node, frame.node->site_state());
  if (node == nullptr) return;
  if (frame.node->calls > 0) {
    --frame.node->calls;
    ++node->calls;
  }
  if (is_scope(frame)) frame.slot = std::max(stack_address(frame), lowest_sp) | kNoSlot;
  open_frame(thread, node, frame.slot, frame.identity);
  thread.top->start = frame.start;
  thread.top->chain = frame.chain;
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

bool open_frame(Thread& thread, Node* node, Address slot, Address identity) {
  if (thread.top == thread.last_frame && !grow_frames(thread)) {
    note_problem(raw::Problem::out_of_space);
    return false;
  }
  // A fence of 0 sends every event above a foreign stack's frame down the careful path.
  const Address address = slot & ~kNoSlot;
  push_frame(thread, node, slot, thread.stack.contains(address) ? address : 0, identity);
  return true;
}

void end_frames_from(Thread& thread, const Frame* frame) {
  for (std::ptrdiff_t count = thread.top + 1 - frame; count > 0; --count) end_top_frame(thread);
}

void end_frame_in_the_middle(Thread& thread, Frame* frame) {
  // STINT_BEGIN outlives the function that it stands in, and functions outlive a STINT_END.
  const bool ends_scope = is_manual_scope(*frame);
  const auto carries_on = [&](const Frame& above) { return ends_scope || is_manual_scope(above); };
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
  const bool to_own_stack = thread.stack.contains(sp) || sp == ~Address{0};
  const auto is_skipped = [&](const Frame& frame) {
    const Address address = stack_address(frame);
    return thread.stack.contains(address) == to_own_stack ? address < sp : to_own_stack;
  };
  if (thread.top == thread.frames || !is_skipped(*thread.top)) return;
  advance(thread, now());
  while (thread.top != thread.frames && is_skipped(*thread.top)) end_top_frame(thread);
}

void end_dead_frames(Thread& thread, Address sp) {
  // A live function's frame at or above sp vouches for those beneath it.
  Frame* outermost_dead = nullptr;
  for (Frame* frame = thread.top; frame != thread.frames; --frame) {
    if (is_dead(thread, *frame, sp)) {
      outermost_dead = frame;
    } else if (!is_scope(*frame) && (frame->slot >= sp || !thread.stack.contains(sp))) {
      break;
    }
  }
  if (outermost_dead == nullptr) return;
  if (thread.top->fence == 0) note_problem(raw::Problem::stack_switch);
  end_frames_from(thread, outermost_dead);
}

void end_overwritten_frames(Thread& thread) {
  while (thread.top->slot == thread.top->fence &&
         word_at(thread.top->slot) != thread.top->identity) {
    end_top_frame(thread);
  }
}

Node* node_for_stack(Thread& thread, unwind::Registers registers, bool pc_is_exact,
                     std::size_t& unwound_frames) {
  std::size_t count = 0;
  const bool is_whole =
      walk_stack(registers, pc_is_exact, thread.stack,
                 thread.top == thread.frames ? thread.stack.high : stack_address(*thread.top),
                 [&](const Code& code) {
                   if (!code.is_stint) thread.unwound[count++] = &code;
                   return count < kMaxUnwoundFrames;
                 });
  if (!is_whole && pc_is_exact) note_problem(raw::Problem::cut_stack);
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
