#include "runtime/fibers.h"

#include <new>
#include <utility>

#include "runtime/frames.h"
#include "runtime/lock.h"

namespace stint::runtime {
namespace {

// The slot of the frame beneath a fiber's first, which stands for its root.
constexpr Address kFiberBase = ~Address{0};
constexpr Address kNoBlock = 1;

struct SavedFrame {
  Frame frame;  // Its `start` holds how long it has run.
  SavedFrame* inner;
};

// Leads from the CFA of any frame of a suspended fiber to the fiber's outermost frame.
struct Anchor {
  Address cfa;
  std::atomic<SavedFrame*> fiber;

  std::uint64_t hash() const { return mix(cfa); }
};

Table<Anchor> anchors;
SavedFrame* spare_frames;

Anchor* find_anchor(Address cfa) {
  return anchors.find(mix(cfa), [cfa](const Anchor& anchor) { return anchor.cfa == cfa; });
}

bool is_suspended(Address cfa) {
  const Anchor* anchor = find_anchor(cfa);
  return anchor != nullptr && anchor->fiber != nullptr;
}

// Calls `use` for each saved frame, outermost first, and forgets the fiber.
template <typename Use>
void take_fiber(Address cfa, Use use) {
  const Lock lock;
  const Anchor* found = find_anchor(cfa);
  for (SavedFrame* saved = found != nullptr ? found->fiber.load() : nullptr; saved != nullptr;) {
    if (Anchor* anchor = find_anchor(saved->frame.anchor)) anchor->fiber = nullptr;
    use(saved->frame);
    saved = std::exchange(saved->inner, std::exchange(spare_frames, saved));
  }
}

void set_anchor(Address cfa, SavedFrame* fiber) {
  Anchor* anchor = find_anchor(cfa);
  if (anchor == nullptr && (anchor = allocate<Anchor>()) != nullptr) {
    anchor->cfa = cfa;
    anchors.insert(anchor);
  }
  if (anchor != nullptr) anchor->fiber = fiber;
}

void start_fiber(Thread& thread) {
  suspend_fiber(thread);
  if (open_frame(thread, thread.frames->node, kFiberBase, kNoBlock)) thread.top->anchor = 0;
}

void resume_fiber(Thread& thread, Address cfa) {
  start_fiber(thread);
  take_fiber(cfa, [&](const Frame& saved) {
    // A function that was demoted meanwhile may no longer report its return.
    if (*saved.node->site_state().gate == 0 && reopen_frame(thread, saved)) {
      thread.top->start -= saved.start;
    }
  });
}

Frame* find_running_frame(Thread& thread, Address cfa) {
  for (Frame* frame = thread.top; frame != thread.frames && frame->fence == 0; --frame) {
    if (frame->anchor == cfa) return frame;
  }
  return nullptr;
}

// Whether the stack frame with this CFA belongs to a known fiber, which is then the running one.
bool enter_fiber_of(Thread& thread, Address cfa) {
  if (find_running_frame(thread, cfa) != nullptr) return true;
  if (!is_suspended(cfa)) return false;
  resume_fiber(thread, cfa);
  return true;
}

// Scopes are kept, as they may outlive the function that began them.
void end_frames_inside(Thread& thread, Address cfa) {
  const Frame* live = find_running_frame(thread, cfa);
  if (live == nullptr) return;
  const Frame* dead = live + 1;
  while (dead <= thread.top && is_scope(*dead)) ++dead;
  end_frames_from(thread, dead);
}

}  // namespace

StackRange signal_stack() {
  stack_t alternate{};
  system_call(SYS_sigaltstack, nullptr, &alternate);
  return {address_of(alternate.ss_sp), address_of(alternate.ss_sp) + alternate.ss_size};
}

void discard_fiber_at(Address cfa) {
  if (is_suspended(cfa)) take_fiber(cfa, [](const Frame&) {});
}

void suspend_fiber(Thread& thread) {
  if (thread.top->fence != 0) return;
  const Lock lock;
  SavedFrame* fiber = nullptr;
  for (; thread.top != thread.frames && thread.top->fence == 0; pop_frame(thread)) {
    if (thread.top->slot == kFiberBase) continue;
    discard_fiber_at(thread.top->anchor);
    SavedFrame* saved = spare_frames != nullptr ? std::exchange(spare_frames, spare_frames->inner)
                                                : allocate<SavedFrame>();
    if (saved == nullptr) continue;
    *saved = {*thread.top, fiber};
    saved->frame.start = thread.last - thread.skew - thread.top->start;
    fiber = saved;
  }
  for (const SavedFrame* saved = fiber; saved != nullptr; saved = saved->inner) {
    if (saved->frame.anchor != 0) set_anchor(saved->frame.anchor, fiber);
  }
}

void follow_stack(Thread& thread, unwind::Registers registers, bool pc_is_exact) {
  StackReader stack(thread.stack, registers.sp);
  for (std::size_t depth = 0; depth < kMaxUnwoundFrames; ++depth) {
    // A handler on an alternate stack leads back to the stack that it interrupted.
    if (thread.stack.contains(registers.sp)) return suspend_fiber(thread);
    if (thread.top->slot == (registers.sp | kNoSlot)) return;
    const unwind::Rule rule = code_at(registers.pc - (pc_is_exact ? 0 : 1)).rule;
    // This settles most calls without the cost of making sure that the stack can be read.
    const Address base = rule.kind == unwind::Rule::Kind::from_fp ? registers.fp : registers.sp;
    if (thread.top->fence == 0 && thread.top->anchor == base + rule.cfa_offset) return;

    const unwind::Step step = unwind::step(rule, registers, stack);
    if (step == unwind::Step::outermost || step == unwind::Step::lost) {
      // A handler whose callers cannot be found is no fiber.
      const bool is_new = thread.top == thread.frames || thread.top->slot != kFiberBase;
      if (is_new && !signal_stack().contains(registers.sp)) start_fiber(thread);
      return;
    }
    pc_is_exact = step == unwind::Step::interrupted;
    if (!pc_is_exact && enter_fiber_of(thread, registers.sp)) {
      return end_frames_inside(thread, registers.sp);
    }
  }
}

bool follow_return(Thread& thread, Address cfa) {
  if (find_running_frame(thread, cfa) == nullptr && !is_suspended(cfa)) return false;
  advance(thread, now());
  return enter_fiber_of(thread, cfa);
}

void anchor_top_frame(Thread& thread, unwind::Registers registers) {
  if (thread.top->fence != 0) return;
  StackReader stack(thread.stack, registers.sp);
  if (unwind::step(code_at(registers.pc - 1).rule, registers, stack) == unwind::Step::caller) {
    thread.top->anchor = registers.sp;
  }
}

void check_for_inner_stack(Thread& thread, unwind::Registers caller) {
  // No call returns to the start of a function; makecontext plants such an address.
  const Code& code = code_at(caller.pc);
  if (!thread.stack.contains(caller.sp) || code.function_size == 0 ||
      code.function_start != caller.pc || code_at(caller.pc - 1).function_size != 0) {
    return;
  }
  // Addresses no longer tell this thread's stacks apart, so all of them count as foreign.
  thread.set_stack({});
  for (Frame* frame = thread.frames + 1; frame <= thread.top; ++frame) {
    if (frame->fence == 0) continue;
    frame->fence = 0;
    // A frame with no slot is known by the CFA of what it calls.
    frame->anchor = (frame->slot & kNoSlot) == 0 ? frame->slot + kWordBytes : stack_address(*frame);
  }
  set_top(thread, thread.top);
}

void forget_fibers() { new (&anchors) Table<Anchor>{}; }

}  // namespace stint::runtime
