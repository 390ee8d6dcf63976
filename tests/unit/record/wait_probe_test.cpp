// Looks at forked children, whose functions lie at the same addresses as ours. This file is built
// without optimisation, so each of its frames needs the frame pointer that the kernel withholds.
#include "record/waiting/wait_probe.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <mutex>

namespace stint {
namespace {

using Action = void (*)();

class Child {
 public:
  explicit Child(Action action) : id_(fork()), probe_(id_, id_) {
    if (id_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    action();
    _exit(0);
  }
  ~Child() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  pid_t id() const { return id_; }
  WaitProbe& probe() { return probe_; }

  // The first wait that lasts, since a starting process has brief ones of its own.
  Wait wait(std::uintptr_t fence = UINTPTR_MAX) {
    for (int attempt = 0; attempt < 5000; ++attempt) {
      std::optional<Wait> seen;
      if (probe_.look() == WaitProbe::State::blocked) seen = probe_.describe(&unwinder_, fence);
      usleep(10'000);
      if (seen && probe_.look() == WaitProbe::State::still) return *seen;
    }
    throw std::runtime_error("the child never blocked");
  }

 private:
  pid_t id_;
  WaitProbe probe_;
  RemoteUnwinder unwinder_;
};

// The frames that belong to one of `known`, innermost first.
std::vector<Action> among(const RemoteStack& stack, const std::vector<Action>& known) {
  std::vector<Action> found;
  for (const std::uintptr_t frame : stack.frames) {
    for (const Action function : known) {
      if (frame == reinterpret_cast<std::uintptr_t>(function)) found.push_back(function);
    }
  }
  return found;
}

void sleeps() { sleep(1000); }
void pauses() { pause(); }
void polls_nothing() { poll(nullptr, 0, -1); }
void locks_twice() {
  std::timed_mutex mutex;
  mutex.lock();
  static_cast<void>(mutex.try_lock_for(std::chrono::hours(1)));
}
void reads() {
  int ends[2];
  if (pipe(ends) == 0 && read(ends[0], ends, 1) < 0) abort();
}
void polls_pipe() {
  int ends[2];
  if (pipe(ends) != 0) abort();
  pollfd request{ends[0], POLLIN, 0};
  poll(&request, 1, -1);
}
void stops() { raise(SIGSTOP); }

TEST(WaitProbe, TellsKindAndPlace) {
  const std::pair<Action, WaitKind> cases[] = {
      {sleeps, WaitKind::sleep},     {pauses, WaitKind::sleep}, {polls_nothing, WaitKind::sleep},
      {locks_twice, WaitKind::lock}, {reads, WaitKind::io},     {polls_pipe, WaitKind::io},
      {stops, WaitKind::other},
  };
  for (const auto& [action, kind] : cases) {
    SCOPED_TRACE(static_cast<int>(kind));
    const Wait wait = Child(action).wait();
    EXPECT_EQ(wait.kind, kind);
    EXPECT_TRUE(wait.stack.complete);
    EXPECT_EQ(among(wait.stack, {action}), std::vector{action});
  }
}

void litter(int depth) {
  if (depth > 0) litter(depth - 1);
}
void decoy() { litter(50); }
void pauses_over_litter() {
  [[maybe_unused]] volatile char never_written[1024];
  pause();
}
void pauses_over_litter_of_any_size() {
  volatile int size = 1024;
  [[maybe_unused]] void* volatile never_written = __builtin_alloca(size);
  pause();
}
template <Action kLeaf>
void litters_then_calls() {
  decoy();
  kLeaf();
}

template <Action kLeaf>
void expect_no_decoy() {
  const Action caller = litters_then_calls<kLeaf>;
  const RemoteStack stack = Child(caller).wait().stack;
  EXPECT_EQ(among(stack, {kLeaf, decoy, caller}), (std::vector{kLeaf, caller}));
  EXPECT_EQ(stack.frames.size(), Child(pauses).wait().stack.frames.size() + 1);
}

TEST(WaitProbe, IgnoresReturnAddressesLeftByEarlierCalls) {
  expect_no_decoy<pauses_over_litter>();
  expect_no_decoy<pauses_over_litter_of_any_size>();
}

void pauses_in_handler() {
  signal(SIGUSR1, [](int) { pauses(); });
  raise(SIGUSR1);
}

TEST(WaitProbe, PassesSignalFrames) {
  const std::vector<Action> expected{pauses, pauses_in_handler};
  EXPECT_EQ(among(Child(pauses_in_handler).wait().stack, expected), expected);
}

void stops_at_own_frame() {
  const auto return_slot = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) + 8;
  const std::vector<Action> both{pauses, stops_at_own_frame};
  const RemoteStack stack = Child(pauses).wait(return_slot).stack;
  EXPECT_TRUE(stack.complete);
  EXPECT_EQ(among(stack, both), std::vector{both[0]});
  EXPECT_EQ(among(Child(pauses).wait(return_slot + 8).stack, both), both);
}

TEST(WaitProbe, StopsAtTheFence) { stops_at_own_frame(); }

void pauses_again() { pause(); }
void pauses_twice() {
  signal(SIGUSR1, [](int) {});
  pauses();
  pauses_again();
}

TEST(WaitProbe, NoticesAThreadThatMovedToALikeWait) {
  Child child(pauses_twice);
  EXPECT_EQ(among(child.wait().stack, {pauses_again}).size(), 0);
  kill(child.id(), SIGUSR1);
  EXPECT_EQ(among(child.wait().stack, {pauses_again}).size(), 1);
}

TEST(WaitProbe, SeesNothingOfARunningOrMissingThread) {
  EXPECT_FALSE(parse_blocked_call("running\n"));
  EXPECT_FALSE(parse_blocked_call("-1 0x0 0x0\n"));
  EXPECT_EQ(WaitProbe(getpid(), -1).look(), WaitProbe::State::unseen);
}

bool sees_child_as_ordinary_user() {
  constexpr uid_t kNobody = 65534;
  if (getuid() == 0 && (setgid(kNobody) != 0 || setuid(kNobody) != 0)) return false;
  prctl(PR_SET_DUMPABLE, 1);  // As exec would.
  const Wait wait = Child(reads).wait();
  return wait.kind == WaitKind::io && among(wait.stack, {reads}).size() == 1;
}

TEST(WaitProbe, NeedsNoPrivilege) {
  EXPECT_EXIT(_exit(sees_child_as_ordinary_user() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace stint
