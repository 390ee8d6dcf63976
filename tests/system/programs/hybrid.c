/* MPI and OpenMP, with an imbalance in each: rank 2 has three times the work of the others, and in
 * every rank thread 0 has four times the work of thread 1. */
#include <mpi.h>
#include <omp.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void solve(long steps) {
  unsigned long state = 1;
  while (steps-- > 0) state = state * 6364136223846793005UL + (state >> 7);
  sink = state;
}

__attribute__((noinline)) static void step(long size) {
#pragma omp parallel num_threads(2)
  solve(omp_get_thread_num() == 0 ? 4 * size : size);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 4; ++round) step(rank == 2 ? 9000000 : 3000000);
  MPI_Finalize();
  return 0;
}
