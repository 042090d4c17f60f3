/* The detector and the beam, as the image kernels see them. The sample is at the origin of the
 * laboratory frame. docs/kernels.md gives the formulas. */
#ifndef BRAGGBENCH_MODEL_EXPERIMENT_H
#define BRAGGBENCH_MODEL_EXPERIMENT_H

#include <stdint.h>

/* r_e^2, with nanoBragg's digits. */
#define BB_ELECTRON_RADIUS_SQUARED_M2 7.94079248018965e-30

/* For `update`: the detector's panels and mask. */
#define BB_PART_DETECTOR 1U

/* Pixel (i, j) is element first_pixel + j fast_count + i of an image. */
typedef struct bb_panel {
  double origin_m[3]; /* p0, the outer corner of pixel (0, 0) */
  double fast[3];     /* f, a unit vector like the next two */
  double slow[3];     /* s */
  double normal[3];   /* o, with p0.o > 0 */
  double pixel_size_m;
  uint64_t first_pixel;
  uint32_t fast_count;
  uint32_t slow_count;
} bb_panel;

/* The solid angle of a pixel of edge a, for a sample at p and depth z. */
enum {
  BB_SOLID_ANGLE_AT_DEPTH = 0,   /* a^2 (p0.o + z) / |p|^3 */
  BB_SOLID_ANGLE_AT_SURFACE = 1, /* a^2 p0.o / |p|^3 */
  BB_SOLID_ANGLE_POINT = 2       /* 1 / |p|^2, in m^-2 */
};

/* What replaces the point p of a flat panel. R(u, t) turns by t about u. */
enum {
  BB_FLAT = 0,
  /* With r = p0.o, A = p.f / r and B = p.s / r: r [cos A (cos B o + sin B s) + sin A f].
   * The solid angle is a^2 cos A / r^2, and rays enter the sensor squarely. */
  BB_SPHERICAL = 1,
  /* R(f, p_z / D) R(s, p_y / D) D b, with D = curvature_radius_m and b = curvature_beam. */
  BB_TURNED_BEAM = 2
};

typedef struct bb_detector {
  uint64_t struct_size;
  const bb_panel* panels;
  const uint8_t* mask; /* a byte for each pixel, 0 where the pixel stays 0; NULL keeps all */
  uint64_t pixel_count;
  uint32_t panel_count;
  uint32_t oversample;  /* n: each pixel has n x n sub-pixels */
  uint32_t solid_angle; /* BB_SOLID_ANGLE_ */
  uint32_t curvature;
  double curvature_radius_m;
  double curvature_beam[3];
  /* Layer t is sampled at depth (t + layer_depth_fraction) layer_thickness_m. A thickness of 0
   * comes with one layer, which absorbs everything. */
  double layer_thickness_m;
  double layer_depth_fraction;
  double attenuation_length_m;
  uint32_t layer_count;
} bb_detector;

typedef struct bb_source {
  double direction[3]; /* k, the unit direction of travel */
  double wavelength_A;
  double weight;  /* multiplies this source's terms as it stands; never negative */
  uint64_t table; /* which structure factors it sees, in a simulation */
} bb_source;

typedef struct bb_beam {
  uint64_t struct_size;
  const bb_source* sources;
  uint32_t source_count;
  uint32_t apply_polarisation; /* 0: the polarisation factor is 1 */
  double kahn_factor;
  double polar_axis[3];
  double fluence_per_m2;
} bb_beam;

#endif
