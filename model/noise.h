/* Kernel "noise": a Poisson count for each mean.
 *
 * A count depends only on its mean, its element number, the seed and the image number.
 * docs/kernels.md defines the draws. Means below 0 count as 0.
 *
 * Output 0: `count` uint32_t values, which stop at UINT32_MAX. */
#ifndef BRAGGBENCH_MODEL_NOISE_H
#define BRAGGBENCH_MODEL_NOISE_H

#include "model/port.h"

typedef struct bb_noise {
  uint64_t struct_size;
  bb_input means; /* `count` doubles */
  uint64_t count;
  uint64_t seed;
  uint32_t image;
} bb_noise;

#endif
