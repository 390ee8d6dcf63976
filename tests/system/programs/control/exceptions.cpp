#include <stdexcept>

#include "probe.h"

KEEP void thrower() { throw std::runtime_error("thrown"); }
KEEP void inner() {
  thrower();
  EFFECT();
}
KEEP void outer() {
  inner();
  EFFECT();
}
KEEP void recover() { EFFECT(); }
KEEP int compare(const void*, const void*) {
  EFFECT();
  return 0;
}

KEEP void catcher() {
  try {
    outer();
  } catch (const std::exception&) {
    int values[] = {1, 2};
    qsort(values, 2, sizeof(int), compare);
    spin(30);
  }
  recover();
  EFFECT();
}

KEEP void rethrower() {
  try {
    outer();
  } catch (...) {
    throw;
  }
}

UNHOOKED KEEP void uninstrumented() {
  try {
    rethrower();
  } catch (...) {
    EFFECT();
  }
}

KEEP void descend(int depth) {
  if (depth == 0) thrower();
  if (depth != 3) {
    descend(depth - 1);
  } else {
    try {
      descend(depth - 1);
    } catch (...) {
      recover();
    }
  }
  EFFECT();
}

KEEP void last() { EFFECT(); }

int main() {
  catcher();
  uninstrumented();
  descend(4);
  last();
  EFFECT();
}
