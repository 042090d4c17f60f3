/* All that a campaign asks of MPI. It is a library of its own, so that the program starts without
 * MPI, and so that this one file can be compiled for a cluster's own. Its errors are fatal. */
#ifndef BRAGGBENCH_BENCH_CAMPAIGN_MPI_LIBRARY_H
#define BRAGGBENCH_BENCH_CAMPAIGN_MPI_LIBRARY_H

typedef struct bb_mpi {
  void (*start)(int* rank, int* rank_count);
  /* Rank r gives sizes[r] bytes, which every rank gets at all + offsets[r]. */
  void (*all_gather)(const void* own, void* all, const int* sizes, const int* offsets);
  void (*finish)(void);
  void (*abort)(int exit_status);
} bb_mpi;

/* The library exports one bb_mpi, under a name that changes with the struct. */
#define BB_MPI_SYMBOL "bb_mpi_1"

#endif
