// Replaces only the plain operators, which the others must go on calling.
#include <cstdio>
#include <cstdlib>
#include <new>

#include "site.h"

static int live;

__attribute__((noinline)) void* operator new(std::size_t size) {
  ++live;
  return static_cast<char*>(keep(malloc(size + 16))) + 16;
}

__attribute__((noinline)) void operator delete(void* block) noexcept {
  --live;
  free(static_cast<char*>(block) - 16);
}

int main() {
  void* array = keep(operator new[](100));
  void* single = keep(operator new(200));
  std::printf("%d\n", live);
  operator delete[](array);
  operator delete(single, 200);
  std::printf("%d\n", live);
}
