/* The simplest simulation there is: one unit cell, one source and a thin flat panel. */
#ifndef BRAGGBENCH_TESTS_VALIDATE_TEST_PORTS_THOMSON_H
#define BRAGGBENCH_TESTS_VALIDATE_TEST_PORTS_THOMSON_H

#include "model/port.h"
#include "model/simulation.h"

struct bb_job {
  const bb_simulation* problem;
  uint64_t pixel_count;
  double* output; /* `storage`, unless a buffer is bound */
  int runs;
  double storage[];
};

/* Declines a crystal of several cells; the tests ask for nothing else that it lacks. */
bb_status thomson_upload(bb_context* context, const void* problem, bb_job** job, bb_text* reason);
bb_status thomson_run(bb_job* job, bb_text* reason);
bb_status thomson_download(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                           bb_text* reason);
void thomson_release(bb_job* job);

#endif
