// Built twice with different NAMEs, to be loaded at one address.
#include <new>

#include "site.h"

SITE void NAME() {
  operator delete(keep(operator new(77)));
  keep(nullptr);
}

SITE void run_plugin() {
  NAME();
  try {
    keep(operator new(~0UL / 4));
  } catch (const std::bad_alloc&) {
    keep(nullptr);
  }
}
