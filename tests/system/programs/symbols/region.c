/* One thread of an OpenMP region sleeps, while the other spins at the barrier. */
#include <omp.h>
#include <time.h>
#include <unistd.h>

/* By the processor's time, so that the spinning is sampled however busy the machine is. */
static void sleep_while_the_other_spins(void) {
  const clock_t start = clock();
  while (clock() - start < CLOCKS_PER_SEC / 10) usleep(20000);
}

__attribute__((noinline)) void uneven(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) sleep_while_the_other_spins();
}

int main(void) {
  uneven();
  return 0;
}
