// A plain search for one lattice of a known cell.
#pragma once

#include <optional>

#include "reference/lattices.hpp"

namespace braggbench::reference {

// Of the lattices that it tries, the one that indexes most of the spots, however few those are.
std::optional<Lattice> search_lattice(const Spots& spots_per_A, const Basis& cell_A,
                                      double tolerance_per_A, double most_strain);

}  // namespace braggbench::reference
