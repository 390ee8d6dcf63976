// What a static program's runtime has to catch without the loader's help.
#include <sys/wait.h>

#include <csetjmp>
#include <stdexcept>
#include <thread>

#include "probe.h"

std::jmp_buf landing;

KEEP void tiny() { EFFECT(); }
KEEP void throws() { throw std::runtime_error("thrown"); }
KEEP void leaps() { std::longjmp(landing, 1); }
KEEP void naps() {
  usleep(50000);
  EFFECT();
}
KEEP void repeats() {
  for (int call = 0; call < HOT_CALLS; ++call) tiny();
}
[[gnu::constructor(101)]] KEEP void first() { EFFECT(); }
[[gnu::destructor(101)]] KEEP void last() { spin(20); }

int main() {
  repeats();
  std::thread(repeats).join();
  try {
    throws();
  } catch (const std::exception&) {
    naps();
  }
  if (setjmp(landing) == 0) leaps();
  if (fork() == 0) {
    repeats();
    _exit(0);
  }
  wait(nullptr);
  return 0;
}
