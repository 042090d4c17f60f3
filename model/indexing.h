/* Kernel "indexing": the orientations of a known cell that explain the spots of each frame.
 * Many answers are right. docs/kernels.md says which, and defines the words used here.
 *
 * Output: for each frame, max_lattices times nine doubles. Each nine are the axes a, b and c of any
 * primitive cell of one lattice, in angstrom, or all 0 for none. Their order is free. */
#ifndef BRAGGBENCH_MODEL_INDEXING_H
#define BRAGGBENCH_MODEL_INDEXING_H

#include <stdint.h>

enum {
  BB_MOST_LATTICES = 8,
  BB_MOST_SPOTS_OF_FRAME = 4096,
  BB_LEAST_EVIDENCE = 30 /* of a lattice that is reported */
};

typedef struct bb_indexing {
  uint64_t struct_size;
  /* x, y and z of each spot's scattering vector s1 - s0, frame after frame. Its length is 1 / d,
   * and at most 1000 over the longest axis. */
  const double* spots_per_A;
  const uint32_t* spot_counts; /* for each frame; up to BB_MOST_SPOTS_OF_FRAME, and perhaps 0 */
  uint32_t frame_count;        /* 1 or more */
  uint32_t max_lattices;       /* from 1 to BB_MOST_LATTICES */
  /* a, b and c, in any orientation. The cell is primitive, and reduced: no axis gets shorter if
   * either or both of the others are added to it or taken from it. */
  double cell_A[3][3];
  /* A lattice indexes a spot that is so near to a node. It is at most 0.4 over the longest axis,
   * and at most 0.18 over the cube root of the cell's volume. */
  double tolerance_per_A;
  double most_strain; /* of a lattice against the cell; from 0.01 to 0.1 */
} bb_indexing;

#endif
