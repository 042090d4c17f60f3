/* Kernel "reciprocal_map": carries each valid pixel into a grid along the crystal's reciprocal
 * axes. docs/kernels.md gives the formulas.
 *
 * Output 0: a bb_voxel for each voxel. With sizes G, voxel j has -G/2 <= j < G/2 on each axis, and
 * is element ((j0 mod G0) G1 + j1 mod G1) G2 + j2 mod G2. */
#ifndef BRAGGBENCH_MODEL_RECIPROCAL_MAP_H
#define BRAGGBENCH_MODEL_RECIPROCAL_MAP_H

#include "model/frames.h"

enum { BB_LEAST_GRID_SIZE = 2, BB_MOST_GRID_SIZE = 2048, BB_MOST_VOXELS = 1 << 27 };

/* If either member is 0, there is no parallax. */
typedef struct bb_sensor {
  double thickness_mm;       /* t */
  double attenuation_per_mm; /* mu */
} bb_sensor;

/* The crystal and the beam at the middle of one frame, in the laboratory. */
typedef struct bb_pose {
  double cell_A[3][3];  /* rows a, b, c */
  double beam_per_A[3]; /* s0: along the beam, of length 1 / wavelength */
} bb_pose;

typedef struct bb_reciprocal_map {
  uint64_t struct_size;
  const bb_frames* frames;   /* no panel's plane holds the sample */
  const bb_sensor* sensors;  /* one for each panel */
  const bb_pose* poses;      /* one for each frame */
  uint32_t size[3];          /* G, within the limits above */
  uint32_t voxels_per_index; /* n; no pixel has |n h| above 2^30 */
} bb_reciprocal_map;

/* Both are summed as 64-bit integers. */
typedef struct bb_voxel {
  double counts; /* the sum of its pixels */
  double hits;   /* their number */
} bb_voxel;

#endif
