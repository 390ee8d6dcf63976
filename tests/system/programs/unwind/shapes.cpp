// Steps through frames of every shape, raising the profiling signal after each instruction.
#include <signal.h>
#include <stdlib.h>

#include <cstdio>
#include <map>
#include <string>

namespace {

[[gnu::noinline]] void use(void* block) { asm volatile("" : : "r"(block) : "memory"); }

[[gnu::noinline]] void variable_frame(int size) { use(__builtin_alloca(size)); }

// gcc keeps this frame's CFA in memory.
[[gnu::noinline]] void realigned_frame(int size) {
  alignas(64) char aligned[64];
  use(aligned);
  use(__builtin_alloca(size));
  variable_frame(size);
}

[[gnu::noinline]] void large_frame() {
  char block[100'000];
  use(block);
}

[[gnu::noinline]] std::size_t containers(int count) {
  std::map<std::string, int> names;
  for (int index = 0; index < count; ++index) ++names[std::to_string(index * 7919 % 31)];
  return names.size();
}

[[gnu::noinline]] void callback(int size) {
  int values[] = {3, size, 2};
  qsort(values, 3, sizeof(int), [](const void* left, const void* right) {
    large_frame();
    return *static_cast<const int*>(left) - *static_cast<const int*>(right);
  });
}

[[gnu::noinline]] void all_shapes(int size) {
  use(__builtin_alloca(size));  // A caller that needs fp shows a callee that loses it.
  realigned_frame(size);
  callback(size);
  std::printf("%zu\n", containers(size));
}

void toggle_stepping(int, siginfo_t*, void* context) {
  constexpr greg_t kTrapFlag = 0x100;
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL] ^= kTrapFlag;
}

}  // namespace

int main(int argc, char**) {
  all_shapes(argc * 12);  // Binds the PLT: the resolver keeps its CFA in rbx.

  struct sigaction action {};
  sigaction(SIGPROF, nullptr, &action);
  sigaction(SIGTRAP, &action, nullptr);
  action.sa_sigaction = toggle_stepping;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGUSR1, &action, nullptr);

  raise(SIGUSR1);
  all_shapes(argc * 12);
  raise(SIGUSR1);
}
