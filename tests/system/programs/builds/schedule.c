/* One thread spends its time fetching tiny chunks of a loop from the OpenMP library. */
int main(void) {
#pragma omp parallel for schedule(monotonic : dynamic, 1) num_threads(1)
  for (long step = 0; step < 20000000; ++step) __asm__ volatile("");
  return 0;
}
