// Usage: brood COUNT fork|spawn. Each child makes one call and keeps one block of 100 bytes. Then
// the parent keeps one of 7, prints a line, and keeps another once its input has ended.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ;
static void* volatile kept;

__attribute__((noinline)) void in_child(void) { kept = malloc(100); }
__attribute__((noinline)) void in_parent(void) { kept = malloc(7); }

int main(int argc, char** argv) {
  char* alone[] = {argv[0], NULL};
  for (int left = argc > 2 ? atoi(argv[1]) : 1; left > 0; --left) {
    if (argc > 2 && strcmp(argv[2], "spawn") == 0) {
      posix_spawn(NULL, argv[0], NULL, NULL, alone, environ);
    } else if (argc <= 2 || fork() == 0) {
      in_child();
      return 0;
    }
    if (wait(NULL) < 0) return 1;
  }
  in_parent();
  if (write(STDOUT_FILENO, "ready\n", 6) < 0) return 1;
  getchar();
  in_parent();
  return 0;
}
