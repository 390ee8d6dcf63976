#include "runtime/fork.h"

#include <pthread.h>
#include <unistd.h>

#include "runtime/frames.h"
#include "runtime/lock.h"
#include "runtime/next_symbol.h"
#include "runtime/process.h"

namespace stint::runtime {
namespace {

// The thread's state is shared with the parent, which goes on changing it, so the child works from
// this private copy.
struct BeforeFork {
  std::uint64_t signal_mask;
  StackRange stack;
  const Frame* root;
  const Frame* top;
  bool was_busy;
};
thread_local BeforeFork before_fork;

pid_t (*libc_fork_without_handlers)();

// The Lock is not held across the fork: a thread that holds one of libc's locks may be waiting for
// it. Whatever it guards is consistent at every instant anyway, for the sake of lock-free readers.
void prepare_fork() {
  const Thread& thread = current_thread();
  before_fork = {SignalsBlocked::block(), thread.stack, thread.frames, thread.top,
                 thread.busy != 0};
}

void resume_parent() { SignalsBlocked::restore(before_fork.signal_mask); }

// The copy in this process's tree of a node in the parent's, below the copy of one of its
// ancestors.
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

// Their calls were counted in the parent.
void inherit_frames(Thread& thread) {
  if (thread.busy != 0 || before_fork.root == nullptr) return;
  for (const Frame* frame = before_fork.root + 1; frame <= before_fork.top; ++frame) {
    Node* node = copy_path(thread, thread.top->node, frame->node);
    if (node == nullptr || !open_frame(thread, node, frame->slot, frame->identity)) return;
    thread.top->chain = frame->chain;
  }
}

void start_child() {
  Lock::reset_after_fork();
  if (is_recording()) {
    forget_threads();
    forget_call_trees();
    forget_module_records();
    if (start_image(before_fork.stack, true)) inherit_frames(*this_thread);
    // A signal handler that forked will return into a hook that still points at the old arena.
    if (!before_fork.was_busy) release_inherited_arena();
  }
  resume_parent();
}

}  // namespace

void follow_forks() {
  libc_fork_without_handlers = next_symbol<pid_t()>("_Fork");
  pthread_atfork(prepare_fork, resume_parent, start_child);
}

STINT_EXPORT pid_t _Fork() noexcept {
  if (libc_fork_without_handlers == nullptr) return next_symbol<pid_t()>("_Fork")();
  prepare_fork();
  const pid_t child = libc_fork_without_handlers();
  if (child == 0) {
    start_child();
  } else {
    resume_parent();
  }
  return child;
}

}  // namespace stint::runtime
