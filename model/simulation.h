/* Kernel "simulation": the far-field diffraction image of a small mosaic crystal, in photons.
 *
 *   I = scale r_e^2 fluence / (n^2 phi_count domain_count)
 *       sum(layers, sub-pixels, sources) weight Omega C P sum(phi steps, domains) (F^2 L^2 + W)
 *
 * Output 0: detector->pixel_count doubles. docs/kernels.md defines the terms. */
#ifndef BRAGGBENCH_MODEL_SIMULATION_H
#define BRAGGBENCH_MODEL_SIMULATION_H

#include "model/experiment.h"

/* For `update`: the crystal's tables and their amplitudes. */
#define BB_PART_STRUCTURE_FACTORS 2U

/* Amplitudes, in electrons, on a box of indices with at least one element; l runs fastest. */
typedef struct bb_structure_factors {
  const double* amplitudes;
  int32_t first[3];
  int32_t count[3];
} bb_structure_factors;

/* The lattice factor L. With N = Na Nb Nc, D = (h, k, l) less the nearest indices, and
 * rho = |spot_metric D|: */
enum {
  BB_SQUARE = 0, /* the product over the axes of sin(pi Nx Dx) / sin(pi Dx) */
  BB_ROUND = 1,  /* 0.723601254558268 N 3 (sin x / x - cos x) / x^2, x = pi rho */
  BB_GAUSS = 2,  /* N exp(-rho^2 / 0.63) */
  BB_TOPHAT = 3  /* N */
};

typedef struct bb_crystal {
  uint64_t struct_size;
  double cell_A[3][3];      /* rows a, b, c, before any phi step or mosaic rotation */
  double spot_metric[3][3]; /* by rows */
  /* L is 0 where rho^2 is not below this. Infinite for BB_SQUARE and BB_ROUND. */
  double spot_cutoff;
  /* BB_GAUSS terms with (L / N)^2 below this may be skipped. */
  double gauss_floor;
  uint32_t cell_count[3]; /* Na, Nb, Nc */
  uint32_t shape;

  const bb_structure_factors* tables;
  uint32_t table_count;
  uint32_t tricubic;        /* 0: F of the nearest indices */
  double default_amplitude; /* outside a table's box */

  /* Step t and domain u turn the cell by domains[u] R(spindle, first_phi_rad + t phi_step_rad). */
  const double* domains; /* domain_count 3 x 3 matrices, by rows */
  uint32_t domain_count;
  uint32_t phi_count;
  double spindle[3];
  double first_phi_rad;
  double phi_step_rad;
} bb_crystal;

/* Where Omega, C or P is taken. All but the first give one factor for the whole pixel. */
enum {
  BB_EVERY_SAMPLE = 0,
  /* Omega: the first sub-pixel of the first layer. C: the first sub-pixel of the last layer.
   * P: the first sample within dmin, in the order layer, v, u, source (slowest first). */
  BB_FIRST_SAMPLE = 1,
  /* P only: the last sample within dmin and spot_cutoff, in the order v, u, layer, source. */
  BB_LAST_LIVE_SAMPLE = 2
};

typedef struct bb_simulation {
  uint64_t struct_size;
  const bb_detector* detector;
  const bb_beam* beam;
  const bb_crystal* crystal;
  double scale;
  double dmin_A;           /* a source is skipped, with its W, where dmin |q| > 1 */
  double water_per_sample; /* W */
  /* Added once to the sum, with the Omega, C and P of BB_FIRST_SAMPLE. */
  double water_per_pixel;
  uint32_t solid_angle_sampling;
  uint32_t absorption_sampling;
  /* A pixel that has no such sample gets P = 0. Where the beam's apply_polarisation is 0, P is 1
   * for every pixel, also for one without such a sample. */
  uint32_t polarisation_sampling;
} bb_simulation;

#endif
