/* Kernel "background": scattering by liquids and gases, in photons, added to a base image.
 *
 *   I = base + r_e^2 fluence / n^2
 *       sum(layers, sub-pixels, sources) weight Omega C P sum(scatterers) molecules F |F|
 *
 * Output 0: detector->pixel_count doubles. Masked pixels are 0. */
#ifndef BRAGGBENCH_MODEL_BACKGROUND_H
#define BRAGGBENCH_MODEL_BACKGROUND_H

#include "model/experiment.h"
#include "model/port.h"

/* For `update`: the scatterers' curves. */
#define BB_PART_CURVES 2U

/* F at x = sin(theta) / lambda. With j the last node not above x (-1 if there is none), it is the
 * Lagrange polynomial through those of the nodes j - 1 ... j + 2 that exist. */
typedef struct bb_scatterer {
  const double* nodes_per_A; /* increasing */
  const double* amplitudes;  /* electrons for one molecule */
  uint64_t node_count;       /* at least 2 */
  double molecules;
} bb_scatterer;

typedef struct bb_background {
  uint64_t struct_size;
  const bb_detector* detector;
  const bb_beam* beam;
  const bb_scatterer* scatterers;
  bb_input base; /* doubles like the output; none means zeros */
  uint32_t scatterer_count;
} bb_background;

#endif
