/* One thread of an OpenMP region sleeps, while the other spins at the barrier. */
#include <omp.h>
#include <unistd.h>

__attribute__((noinline)) void uneven(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) usleep(100000);
}

int main(void) {
  uneven();
  return 0;
}
