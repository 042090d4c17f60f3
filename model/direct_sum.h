/* Kernel "direct_sum": structure factors, in electrons, at any real indices H = (h, k, l).
 *
 *   F(H) = L(H) sum(symmetry (R, T), copies, atoms) q f(s) D(H R) exp(2 pi i H.(R x + T))
 *
 * x = A r is an atom's fractional position and s = |H A| / 2. docs/kernels.md defines the
 * terms. Output 0: 2 index_count doubles, the real and the imaginary part of each F in turn. */
#ifndef BRAGGBENCH_MODEL_DIRECT_SUM_H
#define BRAGGBENCH_MODEL_DIRECT_SUM_H

#include <stdint.h>

/* For `update`: the atoms, and the indices. */
#define BB_PART_ATOMS 1U
#define BB_PART_INDICES 2U

/* f(s) = sum of a exp(-b s^2) + c + f' + i f'' */
typedef struct bb_species {
  double a[4];
  double b_A2[4];
  double c;
  double f_prime;
  double f_double_prime;
  uint32_t atomic_number;
  int32_t charge; /* of the ion that the coefficients describe */
} bb_species;

/* D(G) = exp(-B s^2), or exp(-2 pi^2 (G A) U (G A)^T) if the atom is anisotropic. */
typedef struct bb_atom {
  double position_A[3]; /* r, Cartesian */
  double occupancy;     /* q */
  double b_A2;
  double u_A2[6]; /* Cartesian, in the order 11 22 33 12 13 23 */
  uint32_t species;
  uint32_t anisotropic;
} bb_atom;

/* v becomes matrix v + shift. */
typedef struct bb_operator {
  double matrix[3][3]; /* by rows */
  double shift[3];
} bb_operator;

typedef struct bb_direct_sum {
  uint64_t struct_size;
  double fractionalise_per_A[3][3]; /* A, by rows */
  const bb_species* species;
  const bb_atom* atoms;
  /* Strict non-crystallographic copies, the identity among them. They act on r and U. */
  const bb_operator* copies;
  /* The whole space group, with centring. It acts on x, and its shifts count as they stand. */
  const bb_operator* symmetry;
  /* Three for each F. No phase H.(R x + T) reaches 2^19 turns. */
  const double* indices;
  /* L is the sum of exp(2 pi i H.U) over U = cell_shifts[n] + (0 ... block[0] - 1, ...).
   * The shifts are fractional, three numbers each. One cell has one shift of 0 and a block of 1. */
  const double* cell_shifts;
  uint64_t index_count;
  uint32_t species_count;
  uint32_t atom_count;
  uint32_t copy_count;
  uint32_t symmetry_count;
  uint32_t cell_shift_count;
  uint32_t block[3];
} bb_direct_sum;

#endif
