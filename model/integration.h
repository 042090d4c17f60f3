/* Kernel "integration": from frames to a table of summed reflections. It learns signal masks from
 * the mean of the pixels round nearby predictions, and fits a background plane round each mask. The
 * beam runs along -z.
 * docs/kernels.md gives the method.
 *
 * Output 0: a bb_reflection for each prediction. */
#ifndef BRAGGBENCH_MODEL_INTEGRATION_H
#define BRAGGBENCH_MODEL_INTEGRATION_H

#include "model/spot_finding.h"

typedef struct bb_prediction {
  double x, y; /* on its panel, or within a few pixels of it */
  double z;    /* it may lie outside a sweep; on a still it is first_frame + 1/2 */
  uint32_t panel;
  uint32_t lattice; /* below lattice_count; no two stills share one */
  /* It is summed from first_frame up to, but without, end_frame: one frame of stills, and none if
   * the two are equal. Neither exceeds the number of frames. */
  uint32_t first_frame;
  uint32_t end_frame;
} bb_prediction;

typedef struct bb_integration {
  uint64_t struct_size;
  const bb_spot_finding* spot_finding; /* only its frames and its gain count here */
  const bb_prediction* predictions;    /* ordered by first_frame */
  uint32_t prediction_count;
  uint32_t lattice_count;
} bb_integration;

/* What became of a reflection. Where several reasons hold, the lowest number is given, except
 * that a BB_TOO_WIDE one is not examined further. */
enum {
  BB_SUMMED = 0,
  BB_OUTSIDE = 1,       /* it has no frame */
  BB_NO_REFERENCE = 2,  /* no spot shows round its lattice's predictions */
  BB_EDGE = 3,          /* a signal pixel is off the panel, */
  BB_GAP = 4,           /* masked or below the trusted range, */
  BB_OVERLOAD = 5,      /* above that range, */
  BB_OVERLAP = 6,       /* or too much of the spot is shared with another */
  BB_NO_BACKGROUND = 7, /* too few background pixels, or all in a line */
  BB_TOO_WIDE = 8       /* the spots of its neighbourhood are longer than a mask can be */
};

typedef struct bb_reflection {
  double status;
  /* The mask. All four are 0 for BB_OUTSIDE and BB_NO_REFERENCE. */
  double x, y;          /* the shifted prediction */
  double signal_pixels; /* if BB_SUMMED, the mean of M over its frames; else all of the mask */
  double mask_checksum; /* 2^-32 (sum over the mask of (40503 x + 69069 y + 1)^3, modulo 2^32) */
  /* Sums over its frames, in detector units. All four are 0 unless it is BB_SUMMED. */
  double intensity;
  double variance;
  double background;
  double background_pixels;
} bb_reflection;

#endif
