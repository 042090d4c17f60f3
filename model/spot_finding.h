/* Kernel "spot_finding": strong pixels by the dispersion threshold, and the spots that they form.
 * docs/kernels.md gives the formulas.
 *
 * Output 0: a bb_strong_pixel for each strong pixel, by frame and then by element.
 * Output 1: a bb_spot for each spot that is kept, in the order of their first pixels.
 * The sizes of both vary. */
#ifndef BRAGGBENCH_MODEL_SPOT_FINDING_H
#define BRAGGBENCH_MODEL_SPOT_FINDING_H

#include "model/frames.h"

#define BB_NO_SPOT UINT32_MAX

enum { BB_MOST_HALF_WIDTH = 6, BB_MOST_SPOT_SIZE = 32768 };

typedef struct bb_spot_finding {
  uint64_t struct_size;
  const bb_frames* frames;
  double gain;              /* g, detector units for a photon; above 0 */
  double background_sigmas; /* nsig_b; like the next two, never negative */
  double strong_sigmas;     /* nsig_s */
  double global_threshold;
  uint32_t half_width; /* w, from 1 to BB_MOST_HALF_WIDTH */
  uint32_t min_count;  /* 2 or more */
  uint32_t min_spot_size;
  uint32_t max_spot_size; /* at most BB_MOST_SPOT_SIZE */
} bb_spot_finding;

typedef struct bb_strong_pixel {
  uint32_t frame;
  uint32_t element;
  uint32_t spot; /* its row in output 1, or BB_NO_SPOT if its spot was dropped */
} bb_strong_pixel;

typedef struct bb_spot {
  double panel;
  double x, y, z; /* the centroid */
  double pixel_count;
  double counts; /* with the background in them */
} bb_spot;

#endif
