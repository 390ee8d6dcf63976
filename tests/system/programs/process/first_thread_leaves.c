/* After the first thread has left, another loads ./plugin.so, then waits for its input to end. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifdef PLUGIN
void in_plugin(void) { __asm__ volatile(""); }
#else
static void* carry_on(void* unused) {
  for (char byte = 0; readlink("/proc/self/exe", &byte, 1) > 0;) usleep(1000);
  ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin"))();
  puts("ready");
  fflush(stdout);
  getchar();
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, carry_on, NULL);
  pthread_exit(NULL);
}
#endif
