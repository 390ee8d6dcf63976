// A library that allocates before main and frees after it, and whose dlsym allocates as that of an
// older glibc does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "site.h"

static char* lookup_state;
static void* early_block;

void* dlsym(void* handle, const char* name) {
  if (lookup_state == NULL) {
    lookup_state = calloc(1, 32);
    lookup_state[31] = 'x';
  }
  void* (*real)(void*, const char*) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  return real(handle, name);
}

__attribute__((constructor(101))) SITE void start_library(void) {
  early_block = keep(malloc(4321));
  keep(dlsym(RTLD_DEFAULT, "puts"));
}

__attribute__((destructor)) SITE void end_library(void) {
  lookup_state = realloc(lookup_state, 5000);
  CHECK(lookup_state[31] == 'x');
  free(lookup_state);
  free(early_block);
}
