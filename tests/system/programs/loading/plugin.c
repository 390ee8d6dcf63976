/* Built twice, with NAME set to two words of the same length. */
#include <stint.h>

#include "probe.h"

#ifndef NAME
#define NAME plugin
#endif
#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)
#define QUOTE(name) #name
#define QUOTED(name) QUOTE(name)

KEEP static void NAMED(NAME, _tiny)(void) { EFFECT(); }
__attribute__((constructor)) KEEP static void NAMED(NAME, _constructor)(void) { EFFECT(); }

KEEP void work(int calls) {
  STINT_SCOPE(QUOTED(NAME));
  while (calls-- > 0) NAMED(NAME, _tiny)();
}
