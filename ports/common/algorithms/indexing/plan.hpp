// What the search for lattices takes from the cell: the vectors to look for, and their symmetry.
#pragma once

#include "model/indexing.h"
#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

inline constexpr int kMostSoughtVectors = 3;

// A short vector of the lattice. The axes are in a frame that has it along z.
struct SoughtVector {
  double length_A;
  Mat3 cell_A;
  Vec3 others_A[2];  // the two axes that make a primitive cell with it
  int fold;          // of the lattice's symmetry about it
  int hands;         // 1 if a mirror of the lattice holds it, and else 2
};

struct IndexingPlan {
  Mat3 inverse_cell_per_A;
  double tolerance_per_A;
  double most_strain;
  double chance;       // that a spot of no lattice is indexed
  double reach_per_A;  // of the spots that are searched
  int max_lattices;
  int vector_count;
  SoughtVector vectors[kMostSoughtVectors];
};

IndexingPlan plan_indexing(const bb_indexing& problem);

}  // namespace braggbench::ports
