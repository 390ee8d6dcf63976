#include "runtime/thread.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "runtime/frames.h"
#include "runtime/lock.h"
#include "runtime/path_builder.h"
#include "runtime/sampler.h"
#include "runtime/session.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kThreadBlockBytes = STINT_GS_COUNTERS + kMaxCounters * sizeof(std::uint64_t);
// Later threads take over the records of finished ones, so memory does not grow with their number.
constexpr std::size_t kFinishedThreadsKept = 128;
constexpr std::size_t kFirstFrames = 64;
constexpr std::size_t kGuessedStackBytes = std::size_t{2} << 20;

std::atomic<Thread*> thread_list;
Thread* reusable_threads;
std::size_t finished_threads;
bool threads_may_attach;
pthread_key_t exit_key;
bool has_exit_key;

// What unrecorded threads point %gs at, as patched code needs somewhere to call and to count.
alignas(Thread) std::byte idle_block[kThreadBlockBytes];

std::size_t counter_bytes(std::size_t counters) {
  return STINT_GS_COUNTERS + counters * sizeof(std::uint64_t);
}

void stop_hooks() {
  unrecorded_thread.busy = ~Address{0};
  this_thread = &unrecorded_thread;
}

Thread* new_thread() {
  auto* thread =
      static_cast<Thread*>(append_block(raw::BlockKind::thread, nullptr, sizeof(Thread),
                                        kThreadBlockBytes, counter_bytes(image->counters)));
  if (thread == nullptr) return nullptr;
  thread->frames = allocate<Frame>(kFirstFrames);
  thread->unwound = allocate<const Code*>(kMaxUnwoundFrames);
  Node* root = thread->tree.plant(thread);
  if (thread->frames == nullptr || thread->unwound == nullptr || root == nullptr) return nullptr;
  thread->last_frame = thread->frames + kFirstFrames - 1;
  thread->frames->node = root;
  thread->start = now();
  start_timeline(*thread);
  thread->next = first_thread();
  thread_list = thread;
  return thread;
}

// Destructors that run after ours may still be counting in a finished thread's block.
bool has_gone(const Thread& thread) {
  return system_call(SYS_tgkill, image->pid, thread.id, 0) == -ESRCH;
}

Thread* take_finished_thread(Address routine) {
  for (Thread** link = &reusable_threads; *link != nullptr; link = &(*link)->next_finished) {
    Thread* thread = *link;
    if (thread->routine != routine || !has_gone(*thread)) continue;
    *link = thread->next_finished;
    return thread;
  }
  return nullptr;
}

void attach(StackRange stack, Address routine) {
  const Lock lock;
  if (this_thread != nullptr) return;
  Thread* thread = take_finished_thread(routine);
  if (thread == nullptr) thread = new_thread();
  if (thread == nullptr) {
    note_problem(raw::Problem::unrecorded_thread);
    detach_thread();
    return;
  }
  ++thread->merged;
  thread->id = static_cast<std::int32_t>(system_call(SYS_gettid));
  thread->set_stack(stack);
  thread->routine = routine;
  thread->exit_rounds = 0;
  thread->end = 0;
  thread->blocked_after_last = 0;
  if (thread->merged == 1) read_thread_name(*thread);
  start_frames(*thread);
  thread->hooks = recording_hooks();

  set_thread_block(thread);
  this_thread = thread;
  start_sampling_thread(*thread);
  if (has_exit_key) {
    const LibcCall libc;
    pthread_setspecific(exit_key, thread);
  }
  thread->last = now();
}

void on_thread_exit(void* state) {
  Thread& thread = *static_cast<Thread*>(state);
  if (&thread != this_thread || !threads_may_attach) return;
  {
    // pthread_exit and cancellation leave frames open, and may leave a hook half done.
    const Busy busy(thread, address_of(&state));
    advance(thread, now());
    end_frames_from(thread, thread.frames + 1);
  }
  // Asking to be called again puts this after the program's own destructors.
  if (++thread.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(exit_key, state);
    return;
  }

  const Lock lock;
  stop_sampling_thread(thread);
  advance_and_read_cpu_clock(thread, now());
  read_thread_name(thread);
  thread.end = thread.last;
  // The first thread lingers until the process ends, so its record can never be taken over.
  if (thread.id != image->pid && ++finished_threads > kFinishedThreadsKept) {
    thread.next_finished = reusable_threads;
    reusable_threads = &thread;
  }
}

// A record that several threads have used shows what their names have in common.
void merge_name(Thread& thread, const decltype(thread.name)& name) {
  if (thread.merged == 1) {
    thread.name = name;
    return;
  }
  auto* const difference = std::ranges::mismatch(thread.name, name).in1;
  if (difference == thread.name.end()) return;
  std::fill(difference, thread.name.end(), '\0');
  *std::min(difference, thread.name.end() - 2) = '*';
}

}  // namespace

constinit thread_local Thread* this_thread;
Thread unrecorded_thread;

void attach_thread(std::size_t stack_bytes, Address routine) {
  if (!threads_may_attach) {
    stop_hooks();  // Its patched code is idle already, like its creator's.
    return;
  }
  const Address high = thread_pointer();
  attach({high - (stack_bytes != 0 ? stack_bytes : kGuessedStackBytes), high}, routine);
}

void start_threads(StackRange stack) {
  if (!has_exit_key) has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
  threads_may_attach = true;
  this_thread = nullptr;
  attach(stack, 0);
}

void forget_threads() {
  thread_list = nullptr;
  reusable_threads = nullptr;
  finished_threads = 0;
  threads_may_attach = false;
}

void retire_threads() {
  threads_may_attach = false;
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    stop_sampling_thread(*thread);
    thread->hooks = idle_hooks();
    thread->busy = ~Address{0};
  }
  detach_thread();
}

void detach_thread() {
  stop_hooks();
  idle_patched_code();
}

void idle_patched_code() {
  reinterpret_cast<Thread*>(idle_block)->hooks = idle_hooks();
  set_thread_block(idle_block);
}

Thread* first_thread() { return thread_list.load(std::memory_order_acquire); }

void read_thread_name(Thread& thread) {
  decltype(thread.name) name{};
  if (thread.id == system_call(SYS_gettid)) {
    system_call(SYS_prctl, PR_GET_NAME, name.data());
  } else {
    PathBuilder path;
    path << "/proc/self/task/" << thread.id << "/comm";
    const long file = system_call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
    const long bytes = system_call(SYS_read, file, name.data(), name.size());
    system_call(SYS_close, file);
    if (bytes <= 0) return;
    name[bytes - 1] = '\0';
  }
  merge_name(thread, name);
}

bool add_counter() {
  if (image->counters == kMaxCounters) return false;
  const std::size_t offset = counter_bytes(image->counters);
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    const Address counter = address_of(thread) + offset;
    if (counter % kPageBytes == 0 && !reserve_arena(counter, sizeof(std::uint64_t))) return false;
  }
  ++image->counters;
  return true;
}

}  // namespace stint::runtime
