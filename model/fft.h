/* Kernel "fft": the Fourier transform of a reciprocal map, without any factor.
 *
 *   P(m) = sum over j of v(j) exp(-2 pi i (j0 m0 / G0 + j1 m1 / G1 + j2 m2 / G2))
 *
 * v is a voxel's counts / hits, or 0 if it has no hits.
 *
 * Output 0: Re P and Im P as doubles, for 0 <= m0 < G0, 0 <= m1 < G1 and 0 <= m2 <= G2 / 2, with m2
 * running fastest. P(-m) is the conjugate of P(m), which gives the other half. */
#ifndef BRAGGBENCH_MODEL_FFT_H
#define BRAGGBENCH_MODEL_FFT_H

#include "model/reciprocal_map.h"

typedef struct bb_fft {
  uint64_t struct_size;
  bb_input voxels;  /* bb_voxel, as "reciprocal_map" writes them; `run` leaves them as they are */
  uint32_t size[3]; /* G, within the limits of reciprocal_map.h */
} bb_fft;

#endif
