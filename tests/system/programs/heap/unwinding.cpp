// Allocates beside everything that takes the loader's or the unwinder's locks, and on odd stacks.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "site.h"

extern "C" void __register_frame(void*);

constexpr int kRounds = 300;

SITE void allocate(int size) {
  free(keep(malloc(size)));
  keep(nullptr);
}

SITE void in_jit_code() { allocate(3001), keep(nullptr); }
SITE void in_handler(int) { allocate(3002), keep(nullptr); }
SITE void in_fiber() { allocate(3003), keep(nullptr); }
SITE int in_callback(dl_phdr_info*, size_t, void*) { return allocate(3004), 1; }

template <void (*kWork)()>
static void* repeat(void*) {
  for (int round = 0; round < kRounds; ++round) kWork();
  return nullptr;
}

static void load_library() { dlclose(dlopen("libz.so.1", RTLD_NOW)); }
static void list_libraries() { dl_iterate_phdr(in_callback, nullptr); }
static void throw_and_catch() {
  try {
    throw 1;
  } catch (int) {
    allocate(3005);
  }
}

SITE void run_on_odd_stacks() {
  const unsigned char call_argument[] = {0x50, 0xff, 0xd7, 0x58,
                                         0xc3};  // push, call *%rdi, pop, ret
  void* code =
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  reinterpret_cast<void (*)(void (*)())>(memcpy(code, call_argument, sizeof call_argument))(
      in_jit_code);

  signal(SIGUSR1, in_handler);
  raise(SIGUSR1);

  constexpr size_t kStackBytes = 1 << 16;
  for (int round = 0; round < 2; ++round) {
    ucontext_t caller;
    ucontext_t fiber;
    getcontext(&fiber);
    void* stack =
        mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fiber.uc_stack = {stack, 0, kStackBytes};
    fiber.uc_link = &caller;
    makecontext(&fiber, in_fiber, 0);
    swapcontext(&caller, &fiber);
    munmap(stack, kStackBytes);
  }
}

int main() {
  alignas(8) static unsigned char one_cie[32] = {16, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16};
  __register_frame(one_cie);
  void* (*const routines[])(void*) = {repeat<load_library>, repeat<list_libraries>,
                                      repeat<throw_and_catch>};
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], nullptr, routines[i], nullptr);
  run_on_odd_stacks();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}
