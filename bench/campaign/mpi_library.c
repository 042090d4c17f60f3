#include "mpi_library.h"

#include <mpi.h>
#include <threads.h>

static int own_rank;

static void start(int* rank, int* rank_count) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, rank_count);
  *rank = own_rank;
}

/* It sleeps, since a rank that spun would take a core from those that are still at work. */
static void all_gather(const void* own, void* all, const int* sizes, const int* offsets) {
  MPI_Request request;
  MPI_Iallgatherv(own, sizes[own_rank], MPI_BYTE, all, sizes, offsets, MPI_BYTE, MPI_COMM_WORLD,
                  &request);
  const struct timespec pause = {.tv_nsec = 200000};
  int is_done = 0;
  for (;;) {
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    if (is_done) return;
    thrd_sleep(&pause, NULL);
  }
}

static void finish(void) { MPI_Finalize(); }

static void abort_all(int exit_status) { MPI_Abort(MPI_COMM_WORLD, exit_status); }

const bb_mpi bb_mpi_1 = {start, all_gather, finish, abort_all};
